"""Which header means what, in each format."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from shop.core.sheets import squash
from shop.core.sheets.files import Header


class Format(StrEnum):
    SHOPIFY = "Shopify"
    WOOCOMMERCE = "WooCommerce"
    PLAIN = "plain"


def _by_header(**headers: str) -> dict[str, str]:
    return {squash(each): key for key, names in headers.items() for each in names.split(",")}


_SHOPIFY_ONLY = _by_header(
    handle="URL handle",
    description="Body (HTML)",
    published="Published on online store",
    sku="Variant SKU",
    price="Variant Price",
    compare_at="Variant Compare At Price, Compare-at price",
    stock="Variant Inventory Qty, Inventory quantity",
    tracker="Variant Inventory Tracker, Inventory tracker",
    backorders="Variant Inventory Policy, Inventory policy, Continue selling when out of stock",
    weight="Variant Grams, Weight value (grams)",
    ships="Variant Requires Shipping, Requires shipping",
    taxable="Variant Taxable, Charge tax",
    picture="Image Src, Product image URL",
    picture_position="Image Position",
    picture_alt="Image Alt Text",
    variant_picture="Variant Image, Variant image URL",
)
_FOR_SEARCH_ENGINES = _by_header(
    seo_title="SEO title",
    seo_description="SEO description",
    google_category="Google Shopping / Google Product Category, Google category",
    condition="Google Shopping / Condition, condition",
    gender="Google Shopping / Gender, gender",
    age_group="Google Shopping / Age Group, age group",
    mpn="Google Shopping / MPN, Google Shopping / Manufacturer part number (MPN), MPN",
)
# Shopify's columns and the plain format's may be mixed: both give each variant a row.
_FLAT = _SHOPIFY_ONLY | _by_header(
    handle="handle, slug",
    name="name, title, product, product name",
    description="description",
    brand="brand, vendor",
    categories="categories, category",
    type="type, product type, custom product type",
    taxonomy="product category, standardized product type",
    collection="collection",
    tags="tags",
    status="status",
    published="published",
    tax_class="tax class",
    gift_card="gift card",
    sku="sku",
    barcode="barcode, barcodes, variant barcode, variant barcodes, gtin, ean, upc, isbn",
    backorders="backorders",
    price="price, regular price",
    compare_at="compare at",
    sale_price="sale price",
    sale_starts="sale starts",
    sale_ends="sale ends",
    stock="stock, quantity, qty",
    in_stock="in stock",
    weight="grams",
    active="active",
    pictures="pictures, picture, images, image, image url",
    variant_picture="variant picture",
)
_FLAT |= _FOR_SEARCH_ENGINES
_WOOCOMMERCE = _FOR_SEARCH_ENGINES | _by_header(
    id="ID",
    type="Type",
    sku="SKU",
    barcode="GTIN UPC EAN or ISBN, GTIN",
    name="Name",
    published="Published",
    visibility="Visibility in catalog, Visibility in catalogue",
    summary="Short description",
    description="Description",
    sale_starts="Date sale price starts",
    sale_ends="Date sale price ends",
    tax_status="Tax status",
    tax_class="Tax class",
    in_stock="In stock?",
    stock="Stock",
    backorders="Backorders allowed?",
    sale_price="Sale price",
    price="Regular price",
    categories="Categories",
    tags="Tags",
    brand="Brands",
    pictures="Images",
    parent="Parent",
    position="Position",
    yoast_title="Meta: _yoast_wpseo_title",
    yoast_description="Meta: _yoast_wpseo_metadesc",
    rank_math_title="Meta: rank_math_title",
    rank_math_description="Meta: rank_math_description",
)
_OPTION = re.compile(r"(?:option|attribute)(\d\d?)(name|value|visible)s?")
_NAMED_OPTION = re.compile(r"option\s*:\s*(.+)|(size|colou?r)", re.IGNORECASE)
_WEIGHT = re.compile(r"weight(|g|grams|kg|lbs?|oz)")


@dataclass(kw_only=True)
class Columns(Header):
    format: Format
    #: Each option's key, with its name if the header gives it.
    options: dict[str, str] = field(default_factory=dict)
    weight_unit: str = "g"


def recognise(cells: list[str]) -> Columns:
    """Read a row as headers, in the format that knows most of them."""
    headers = [cell.strip() for cell in cells]
    names = set(map(squash, headers))
    shopify = names & _SHOPIFY_ONLY.keys()
    flat = _read(headers, _FLAT, Format.SHOPIFY if shopify else Format.PLAIN)
    woocommerce = _read(headers, _WOOCOMMERCE, Format.WOOCOMMERCE)
    if shopify or names & {"handle", "price"}:
        return flat
    typed = {"type", "regularprice"} <= names or "attribute1name" in names
    return woocommerce if typed or len(woocommerce.index) > len(flat.index) else flat


def _read(headers: list[str], known: dict[str, str], format: Format) -> Columns:
    columns = Columns(headers, format=format)
    for index, header in enumerate(headers):
        name = squash(header)
        if name in known:
            key = known[name]
        elif match := _OPTION.fullmatch(name):
            key = f"option{match[1]}.{match[2]}"
            columns.options[f"option{match[1]}"] = ""
        elif format != Format.WOOCOMMERCE and (match := _NAMED_OPTION.fullmatch(header)):
            option = match[1] or match[2].capitalize()
            key = f"option {option.casefold()}.value"
            columns.options[key.removesuffix(".value")] = option
        elif match := _WEIGHT.fullmatch(name):
            key, columns.weight_unit = "weight", match[1]
        else:
            continue
        columns.add(key, index)
    # Numbered options go by their numbers, wherever their columns are.
    numbered = sorted((key for key in columns.options if " " not in key), key=lambda k: int(k[6:]))
    columns.options = dict.fromkeys(numbered, "") | columns.options
    return columns
