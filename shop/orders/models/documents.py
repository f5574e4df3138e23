from decimal import Decimal

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.core.fields import MoneyField
from shop.core.money import Money
from shop.orders.models.orders import Order
from shop.pricing.tax import parts
from shop.sales.models import Product


class Document(models.Model):
    """An invoice, or a credit note with its amounts below zero. Neither changes once issued."""

    class Kind(models.TextChoices):
        INVOICE = "invoice", _("Invoice")
        CREDIT_NOTE = "credit_note", _("Credit note")

    order = models.ForeignKey(Order, models.PROTECT, related_name="documents")
    kind = models.CharField(max_length=15, choices=Kind)
    sequence = models.PositiveIntegerField()
    #: A credit note's invoice. None on an old note that spans invoices or names other parties.
    corrects = models.ForeignKey("self", models.PROTECT, null=True, related_name="credit_notes")
    #: The invoice numbers that it cites, separated by spaces.
    refers_to = models.TextField(blank=True)
    seller = models.TextField()
    seller_tax_number = models.CharField(max_length=50, blank=True)
    buyer = models.TextField()
    buyer_tax_number = models.CharField(max_length=32, blank=True)
    #: Where the goods went, which decides whose tax it is.
    country = models.CharField(max_length=2, blank=True)
    region = models.CharField(max_length=100, blank=True)
    tax_relief = models.CharField(max_length=15, choices=parts.Relief, blank=True)
    #: Whether its unit prices and discounts do.
    includes_tax = models.BooleanField(default=False)
    #: The `BILLED_TO` of the buyer, for a table's columns.
    billed_to = models.JSONField(default=dict)
    paid_by = models.TextField(blank=True)
    reason = models.CharField(max_length=600, blank=True)
    tax = MoneyField()
    total = MoneyField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    FOUND_BY = ("buyer",)
    PARTIES = ("seller", "seller_tax_number", "buyer", "billed_to", "buyer_tax_number")
    TAX_TERMS = ("country", "region", "tax_relief", "includes_tax")
    BILLED_TO = ("name", "email", "country", "region", "postcode")

    class Meta:
        ordering = ["pk"]
        verbose_name = _("invoice or credit note")
        verbose_name_plural = _("invoices and credit notes")
        constraints = [models.UniqueConstraint(fields=["kind", "sequence"], name="numbered_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    def get_absolute_url(self) -> str:
        return f"/orders/{self.order_id}/documents/{self.pk}/"

    @property
    def number(self) -> str:
        return f"{'INV' if self.kind == self.Kind.INVOICE else 'CN'}-{self.sequence:06}"


class DocumentLine(models.Model):
    #: The `part` that stands for delivery.
    DELIVERY = 0

    document = models.ForeignKey(Document, models.CASCADE, related_name="lines")
    #: The id of an order line, which may since have been swapped away.
    part = models.BigIntegerField()
    product = models.ForeignKey(Product, models.PROTECT, null=True, related_name="+")
    #: Money taken for a gift card is owed, and is no sale until the card is spent.
    gift_card = models.BooleanField(default=False, db_default=False)
    description = models.TextField()
    quantity = models.IntegerField()
    #: An amount for no units has no unit price.
    unit_price = MoneyField(null=True)
    discount = MoneyField(default=0)
    #: Of all its taxes together. For the shipping of mixed goods, their average.
    tax_rate = models.DecimalField(max_digits=7, decimal_places=4)
    tax = MoneyField()
    taxes = parts.PortionsField()
    total = MoneyField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.description

    @property
    def net(self) -> Money:
        return self.total - self.tax

    @property
    def portions(self) -> parts.Portions:
        return parts.stored(self.taxes, self.tax_rate, self.total, self.tax)

    @property
    def rates(self) -> list[Decimal]:
        return sorted({parts.combined(each.taxes) for each in self.portions})


class Numbering(models.Model):
    """The last numbers given out. A row, since a database sequence leaves gaps on rollback."""

    invoice = models.PositiveIntegerField(default=0)
    credit_note = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.invoice}, {self.credit_note}"
