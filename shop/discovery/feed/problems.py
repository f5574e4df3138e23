"""What the feed leaves out, and what Google will object to in the rest."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.models import Shop
from shop.discovery.feed import document, items
from shop.sales import barcodes
from shop.sales.models import Picture, Product, Variant

#: Google wants prices without tax for these, and with it for all others.
TAX_ADDED = {"US", "CA"}
CLOTHING = "clothing"


@dataclass(frozen=True)
class Problem:
    key: str
    reason: str
    #: Their ids, in order.
    products: list[int]
    is_left_out: bool = False


def find() -> list[Problem]:
    sold, today = document.on_sale(), timezone.localdate()
    pictures = Picture.objects.filter(product=OuterRef("product"))
    listed = sold.filter(Exists(pictures))
    photos = pictures.exclude(Q(file__iendswith=".svg") | Q(file="", link__iendswith=".svg"))
    unsold = Product.objects.exclude(pk__in=sold.values("product")).order_by("pk")
    cheap = listed.filter(Q(regular_price=0) | Q(sale_price=0)).select_related("product")
    codes = listed.exclude(barcode="").values_list("product", "barcode")
    undated = listed.filter(backorders=True, stock__lte=0).exclude(
        restock_date__range=(today, today + items.LATEST_BACKORDER)
    )
    unfitted = listed.filter(Q(product__gender="") | Q(product__age_group=""))
    choices = unfitted.exclude(options=[]).values_list("product", "options")
    problems = [
        Problem(
            "unsold",
            _("Not on sale: a draft, or no variant can be bought."),
            list(unsold.values_list("pk", flat=True)),
            is_left_out=True,
        ),
        Problem(
            "picture",
            _("No picture. Google lists nothing without one."),
            _products(sold.exclude(Exists(pictures))),
            is_left_out=True,
        ),
        Problem(
            "price",
            _("A variant costs nothing. Google lists only those with a price."),
            sorted({each.product_id for each in cheap.iterator() if not each.price}),
            is_left_out=True,
        ),
        Problem(
            "drawing",
            _("Its pictures are SVG drawings, which Google refuses. Add a JPEG, PNG or WebP."),
            _products(listed.exclude(Exists(photos))),
        ),
        Problem(
            "backorder",
            _("A backorder has no date in the next year, so it is listed as out of stock."),
            _products(undated),
        ),
        Problem(
            "barcode",
            _("A barcode is not a valid GTIN (UPC, EAN or ISBN), so it is not sent."),
            sorted({pk for pk, code in codes.iterator() if not barcodes.gtin(code)}),
        ),
        Problem(
            "brand",
            _("No brand. Google wants one, except for books, films, music and custom goods."),
            _products(listed.filter(product__brand="")),
        ),
        Problem(
            CLOTHING,
            _("It has sizes, but no gender or age group. Google needs both for clothes and shoes."),
            sorted({pk for pk, pairs in choices.iterator() if "size" in items.traits(pairs)}),
        ),
    ]
    return [each for each in problems if each.products]


def tax_warning(shop: Shop) -> str:
    """The feed has the pages' prices, since Google refuses any that differ from those."""
    if not shop.country or shop.charges_no_tax:
        return ""
    is_added = str(shop.country) in TAX_ADDED
    if is_added and shop.prices_include_tax:
        return _("Your prices include tax. For the US and Canada, Google wants them without it.")
    if not is_added and not shop.prices_include_tax:
        return _("Your prices exclude tax. Outside the US and Canada, Google wants it included.")
    return ""


def _products(variants: QuerySet[Variant]) -> list[int]:
    return list(variants.order_by("product_id").values_list("product", flat=True).distinct())
