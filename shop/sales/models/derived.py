"""What is worked out from the catalogue, and written only by `shop.sales.index` and its jobs."""

from django.db import models

from shop.core.fields import MoneyField
from shop.sales.models.catalogue import Picture, Product, Variant


class _Derived(models.Model):
    class Meta:
        abstract = True
        default_permissions = ()


class Summary(_Derived):
    """What a list needs of a product that is not in the product's own row."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True)
    #: Bytes, because databases disagree on the order of letters.
    sort_name = models.BinaryField()
    picture = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")
    #: The name of its narrowest category.
    category = models.CharField(max_length=100, db_default="")
    #: How its description starts. None until the product is next indexed.
    blurb = models.TextField(null=True)
    # The apps that know of orders and reviews write the rest.
    #: Units that were paid for, less those cancelled or returned.
    sold = models.BigIntegerField(db_default=0)
    #: The public reviews, and all their stars.
    reviews = models.PositiveIntegerField(db_default=0)
    stars = models.PositiveIntegerField(db_default=0)
    #: What "top rated" sorts by.
    merit = models.FloatField(db_default=0)

    class Meta(_Derived.Meta):
        indexes = [
            models.Index(fields=["sort_name", "product"], name="summary_by_name"),
            models.Index(fields=["sold", "product"], name="summary_by_sold"),
            models.Index(fields=["merit", "product"], name="summary_by_merit"),
        ]


class PriceSpan(_Derived):
    """A variant's price over a span of time. Its spans cover all time, so none goes stale."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="+")
    price = MoneyField()
    starts = models.DateTimeField(null=True)
    ends = models.DateTimeField(null=True)
    #: The keys of the variant's options and the product's categories, run together.
    keys = models.TextField()
    #: Whether the price is below the regular one.
    reduced = models.BooleanField()

    class Meta(_Derived.Meta):
        indexes = [
            models.Index(fields=["price", "product"], name="span_by_price"),
            models.Index(fields=["product", "price"], name="span_by_product"),
            models.Index(
                fields=["product", "ends"], condition=models.Q(reduced=True), name="span_reduced"
            ),
        ]


class _OnSale(models.Manager["SearchEntry"]):
    def get_queryset(self) -> models.QuerySet["SearchEntry"]:
        return super().get_queryset().exclude(gist="")


class SearchEntry(_Derived):
    """What search reads of a product. One that is not on sale has only the terms for staff.

    The database indexes `terms`. On SQLite that takes triggers, which are lost when a migration
    alters this table, so such a migration must create them again.
    """

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    #: The text that is embedded.
    gist = models.TextField()
    #: With a space between each two.
    terms = models.TextField()

    objects = _OnSale()
    everything = models.Manager()


class Embedding(_Derived):
    """The meaning of a product's `gist`, a byte for each dimension."""

    product = models.OneToOneField(Product, models.CASCADE, related_name="+")
    model = models.CharField(max_length=255)
    vector = models.BinaryField()


class Spelling(_Derived):
    """A word that the catalogue has used, to which a typo may be corrected."""

    pk = models.CompositePrimaryKey("initial", "length", "word")
    initial = models.CharField(max_length=1)
    length = models.PositiveSmallIntegerField()
    word = models.CharField(max_length=40)
