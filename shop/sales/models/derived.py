"""What is worked out from the catalogue, and written only by `shop.sales.index`."""

from django.db import models

from shop.core.fields import MoneyField
from shop.sales.models.catalogue import Picture, Product, Variant


class Summary(models.Model):
    """What a list needs of a product that is not in the product's own row."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True)
    #: Bytes, because databases disagree on the order of letters.
    sort_name = models.BinaryField()
    picture = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["sort_name", "product"], name="summary_by_name")]


class Offer(models.Model):
    """A variant's price over a span of time. Its spans cover all time, so none goes stale."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="+")
    price = MoneyField()
    starts = models.DateTimeField(null=True)
    ends = models.DateTimeField(null=True)
    #: The variant's option keys, run together.
    choices = models.TextField()
    #: Whether the price is below the regular one.
    reduced = models.BooleanField()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["price", "product"], name="offer_by_price"),
            models.Index(fields=["product", "price"], name="offer_by_product"),
            models.Index(
                fields=["product", "ends"], condition=models.Q(reduced=True), name="offer_reduced"
            ),
        ]


class Posting(models.Model):
    """A product has a term: a word's stem, a category or a choice of option."""

    #: With the weight, so that ranking reads the key's index alone.
    pk = models.CompositePrimaryKey("term", "product", "weight")
    term = models.CharField(max_length=160)
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    weight = models.IntegerField()

    class Meta:
        default_permissions = ()


class Label(models.Model):
    """Text by whose start staff find a product, a draft too."""

    pk = models.CompositePrimaryKey("product", "text")
    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False)
    #: Bytes, so that the labels with one start lie together in any database.
    text = models.BinaryField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["text", "product"], name="label_by_text")]


class Spelling(models.Model):
    """A word that the catalogue has used, to which a typo may be corrected."""

    word = models.CharField(max_length=40, primary_key=True)
    term = models.CharField(max_length=40)

    class Meta:
        default_permissions = ()
