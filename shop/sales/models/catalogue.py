from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.core.files.storage import default_storage
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from shop.core.fields import MoneyField
from shop.core.money import Money, portion
from shop.sales.models.fields import PictureField, RichTextField
from shop.sales.models.search_listing import SearchListing
from shop.sales.models.taxes import STANDARD_TAX_CLASS, TaxClassField

#: The largest stock or weight. It leaves room in a 32-bit column for units that are put back.
MAX_COUNT = 10**9
#: Of one product.
MAX_VARIANTS = 2048


def product_url(handle: str, variant: int | None = None) -> str:
    return f"/products/{handle}/" + (f"?variant={variant}" if variant else "")


class Markdown(NamedTuple):
    """What a `TimedSale` does to a price. A product keeps those that cover it, as JSON."""

    sale: int
    percent: str
    #: In ISO 8601.
    starts: str
    ends: str | None

    @property
    def span(self) -> tuple[datetime, datetime | None]:
        ends = datetime.fromisoformat(self.ends) if self.ends else None
        return datetime.fromisoformat(self.starts), ends

    def off(self, regular: Money) -> Money:
        return regular - portion(regular, Decimal(self.percent), 100)


def price_at(
    moment: datetime,
    regular: Money,
    sale: Money | None,
    starts: datetime | None,
    ends: datetime | None,
    markdowns: Sequence[Sequence[Any]] | None,
) -> Money:
    """The lowest price that holds at a moment. Sales never add up.

    It stands apart from `Variant` for lists that make no model objects.
    """
    price = min(sale, regular) if sale is not None and _holds(moment, starts, ends) else regular
    for markdown in map(Markdown._make, markdowns or ()):
        if _holds(moment, *markdown.span):
            price = min(price, markdown.off(regular))
    return price


def _holds(moment: datetime, starts: datetime | None, ends: datetime | None) -> bool:
    return (starts is None or starts <= moment) and (ends is None or moment < ends)


def struck_out(price: Money, regular: Money, compare_at: Money | None) -> Money | None:
    """The higher price to show beside `price`. In a sale, it is what was really charged before."""
    return next((each for each in (regular, compare_at) if each and each > price), None)


def picture_url(sized: str | None, file: str | None, link: str | None) -> str:
    return default_storage.url(stored) if (stored := sized or file) else link or ""


def is_address_of(url: str, stored: str) -> bool:
    """Whether it leads to this stored file. A storage's host and signature can change."""
    return bool(stored) and unquote(url.partition("?")[0]).endswith(f"/{stored}")


class Category(SearchListing):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=150, unique=True, allow_unicode=True)
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="children"
    )
    description = RichTextField(blank=True, help_text=_("Shown above its products."))
    picture = PictureField(blank=True)
    position = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text=_("Lower numbers come first, and then the rest by name.")
    )

    class Meta:
        ordering = ["name"]
        verbose_name_plural = _("categories")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/categories/{self.slug}/"


class Product(SearchListing):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        ACTIVE = "active", _("Published")

    class Condition(models.TextChoices):
        NEW = "new", pgettext_lazy("condition", "New")
        REFURBISHED = "refurbished", pgettext_lazy("condition", "Refurbished")
        USED = "used", pgettext_lazy("condition", "Used")

    class Gender(models.TextChoices):
        FEMALE = "female", _("Female")
        MALE = "male", _("Male")
        UNISEX = "unisex", _("Unisex")

    class AgeGroup(models.TextChoices):
        NEWBORN = "newborn", _("Up to 3 months")
        INFANT = "infant", _("3 to 12 months")
        TODDLER = "toddler", _("1 to 5 years")
        KIDS = "kids", _("5 to 13 years")
        ADULT = "adult", _("Teens and adults")

    handle = models.SlugField(max_length=255, unique=True, allow_unicode=True)
    name = models.CharField(max_length=255)
    description = models.TextField(blank=True, help_text=_("Simple HTML. It is sanitised."))
    brand = models.CharField(max_length=255, blank=True)
    tags = models.TextField(blank=True, help_text=_("Words for search, separated by commas."))
    categories = models.ManyToManyField(Category, blank=True, related_name="products")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    tax_class = TaxClassField(default=STANDARD_TAX_CLASS)
    is_gift_card = models.BooleanField(
        _("gift card"),
        default=False,
        db_default=False,
        help_text=_("Each variant's price is a card's value. It is emailed, and never taxed."),
    )
    google_category = models.CharField(
        _("Google product category"),
        max_length=255,
        blank=True,
        help_text=_("A number or a path from Google's taxonomy. Empty: Google chooses."),
    )
    condition = models.CharField(
        _("condition"), max_length=11, choices=Condition, blank=True, help_text=_("Empty: new.")
    )
    gender = models.CharField(_("gender"), max_length=6, choices=Gender, blank=True)
    age_group = models.CharField(_("age group"), max_length=7, choices=AgeGroup, blank=True)
    #: What an imported file without handles calls this product, so that a second import finds it.
    source = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    #: The SKU, in lower case, by which a WooCommerce file's variations name this product.
    source_sku = models.CharField(max_length=255, blank=True, db_index=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    #: A `Markdown` for each timed sale that covers it, so that pricing takes no further query.
    #: Written only by `shop.sales.index`.
    markdowns = models.JSONField(null=True, editable=False)

    class Meta:
        # Not of every status: SQLite keeps no statistics, and would use it for the published too.
        indexes = [models.Index(fields=["id"], condition=models.Q(status="draft"), name="drafts")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return product_url(self.handle)

    @property
    def for_sale(self) -> bool:
        """Whether shoppers can see it."""
        return self.status == self.Status.ACTIVE and any(v.is_active for v in self.variants.all())


class Variant(models.Model):
    """One thing that can be bought: a product, in one choice of each of its options."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    #: Pairs, such as [["Size", "M"], ["Colour", "Blue"]]: PostgreSQL reorders an object's keys.
    options = models.JSONField(default=list, blank=True)
    sku = models.CharField(_("SKU"), max_length=255, blank=True, db_index=True)
    barcode = models.CharField(_("barcode"), max_length=255, blank=True, db_index=True)
    mpn = models.CharField(_("manufacturer's part number"), max_length=70, blank=True)
    regular_price = MoneyField()
    compare_at_price = MoneyField(
        _("compare-at price"),
        null=True,
        blank=True,
        help_text=_("Shown struck out beside the regular price. Nobody pays it."),
    )
    sale_price = MoneyField(null=True, blank=True)
    sale_starts = models.DateTimeField(null=True, blank=True)
    sale_ends = models.DateTimeField(null=True, blank=True)
    #: Changed only by `shop.sales.stock`, which records each move. Below zero, units are owed.
    stock = models.IntegerField(
        null=True, blank=True, help_text=_("Empty: not tracked, and always in stock.")
    )
    backorders = models.BooleanField(
        _("keep selling when out of stock"),
        default=False,
        help_text=_("Shoppers are told that it ships later."),
    )
    restock_date = models.DateField(
        _("backorders ship on"),
        null=True,
        blank=True,
        help_text=_("Shown to shoppers. Google lists a backorder only with a date."),
    )
    grams = models.PositiveIntegerField(
        _("weight in grams"), default=0, validators=[MaxValueValidator(MAX_COUNT)]
    )
    is_active = models.BooleanField(_("can be bought"), default=True)
    position = models.PositiveIntegerField(default=0)
    #: One of the product's. `pictures.gallery` says what shows a variant that has none.
    picture = models.ForeignKey("Picture", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["position", "pk"]
        indexes = [models.Index(fields=["stock", "id"], name="variant_by_stock")]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(regular_price__gte=0) & ~models.Q(sale_price__lt=0),
                name="prices_not_negative",
            ),
            models.CheckConstraint(
                condition=models.Q(stock__gte=0) | models.Q(backorders=True),
                name="only_backorders_are_owed",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.product} ({self.label})" if self.options else str(self.product)

    @property
    def label(self) -> str:
        return " / ".join(value for _name, value in self.options)

    @property
    def for_sale(self) -> bool:
        return self.is_active and self.product.status == Product.Status.ACTIVE

    @property
    def in_stock(self) -> bool:
        """Whether it can be ordered, if only as a backorder."""
        return self.limit != 0

    @property
    def limit(self) -> int | None:
        """The most that can be ordered now, if there is a most."""
        return None if self.backorders else self.stock

    def lacks(self, quantity: int = 1) -> int:
        """How many of so many units are not on the shelf."""
        return 0 if self.stock is None else max(0, quantity - max(0, self.stock))

    @property
    def ships_on(self) -> date | None:
        """When a backorder is to ship, unless that day has passed."""
        day = self.restock_date
        return day if day and day >= timezone.localdate() else None

    @property
    def price(self) -> Money:
        """What a buyer pays now."""
        return self.price_at(timezone.now())

    def price_at(self, moment: datetime) -> Money:
        own = (self.sale_price, self.sale_starts, self.sale_ends)
        return price_at(moment, self.regular_price, *own, self.product.markdowns)

    def struck_out(self, price: Money) -> Money | None:
        return struck_out(price, self.regular_price, self.compare_at_price)


class Picture(models.Model):
    """An uploaded picture, or a link to one that lies elsewhere. A copied one keeps its link."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="pictures")
    file = models.ImageField(upload_to="products/", blank=True)
    #: The largest of the file's sizes, which `pictures.sizes` makes. Its name tells the others.
    sized = models.CharField(max_length=100, blank=True, editable=False)
    link = models.URLField(max_length=2000, blank=True)
    alt = models.CharField(_("description"), max_length=512, blank=True)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.alt or self.url

    @property
    def url(self) -> str:
        return picture_url(self.sized, self.file.name, self.link)


class StockMove(models.Model):
    """One change of stock. A variant's moves add up to its stock."""

    class Reason(models.TextChoices):
        COUNTED = "counted", _("Counted")
        SOLD = "sold", _("Sold")
        PUT_BACK = "put_back", _("Put back")
        #: These do not count towards stock. They let the audit check every order.
        UNTRACKED = "untracked", _("Sold or put back while not tracked")

    variant = models.ForeignKey(Variant, models.CASCADE, related_name="moves")
    change = models.IntegerField()
    reason = models.CharField(max_length=10, choices=Reason)
    order = models.BigIntegerField(null=True, db_index=True)
    note = models.CharField(max_length=255, blank=True)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.change:+}"
