from shop.sales.models.catalogue import (
    MAX_COUNT,
    Category,
    Picture,
    Product,
    StockMove,
    Variant,
    is_address_of,
    picture_url,
    price_at,
    product_url,
    struck_out,
)
from shop.sales.models.derived import Embedding, PriceSpan, SearchEntry, Spelling, Summary
from shop.sales.models.jobs import DiscardedFile, ImportBatch, ImportJob, PictureChore
from shop.sales.models.synonyms import Synonyms
from shop.sales.models.taxes import (
    BUILT_IN_TAX_CLASSES,
    STANDARD_TAX_CLASS,
    UNTAXED_CLASS,
    TaxClass,
    TaxClassField,
)

__all__ = [
    "BUILT_IN_TAX_CLASSES",
    "MAX_COUNT",
    "STANDARD_TAX_CLASS",
    "UNTAXED_CLASS",
    "Category",
    "DiscardedFile",
    "Embedding",
    "ImportBatch",
    "ImportJob",
    "Picture",
    "PictureChore",
    "PriceSpan",
    "Product",
    "SearchEntry",
    "Spelling",
    "StockMove",
    "Summary",
    "Synonyms",
    "TaxClass",
    "TaxClassField",
    "Variant",
    "is_address_of",
    "picture_url",
    "price_at",
    "product_url",
    "struck_out",
]
