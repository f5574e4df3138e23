from shop.sales.models.catalogue import (
    MAX_COUNT,
    STANDARD_TAX_CLASS,
    Category,
    Picture,
    Product,
    StockMove,
    Variant,
    picture_url,
    price_at,
    product_url,
)
from shop.sales.models.derived import Label, Offer, Posting, Spelling, Summary
from shop.sales.models.jobs import ImportBatch, ImportJob, PictureChore

__all__ = [
    "MAX_COUNT",
    "STANDARD_TAX_CLASS",
    "Category",
    "ImportBatch",
    "ImportJob",
    "Label",
    "Offer",
    "Picture",
    "PictureChore",
    "Posting",
    "Product",
    "Spelling",
    "StockMove",
    "Summary",
    "Variant",
    "picture_url",
    "price_at",
    "product_url",
]
