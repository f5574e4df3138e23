from shop.sales.models.catalogue import (
    MAX_COUNT,
    MAX_VARIANTS,
    Category,
    Markdown,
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
from shop.sales.models.stock_alerts import StockAlert
from shop.sales.models.synonyms import Synonyms
from shop.sales.models.taxes import (
    BUILT_IN_TAX_CLASSES,
    STANDARD_TAX_CLASS,
    UNTAXED_CLASS,
    TaxClass,
    TaxClassField,
)
from shop.sales.models.timed_sales import TimedSale

__all__ = [
    "BUILT_IN_TAX_CLASSES",
    "MAX_COUNT",
    "MAX_VARIANTS",
    "STANDARD_TAX_CLASS",
    "UNTAXED_CLASS",
    "Category",
    "DiscardedFile",
    "Embedding",
    "ImportBatch",
    "ImportJob",
    "Markdown",
    "Picture",
    "PictureChore",
    "PriceSpan",
    "Product",
    "SearchEntry",
    "Spelling",
    "StockAlert",
    "StockMove",
    "Summary",
    "Synonyms",
    "TaxClass",
    "TaxClassField",
    "TimedSale",
    "Variant",
    "is_address_of",
    "picture_url",
    "price_at",
    "product_url",
    "struck_out",
]
