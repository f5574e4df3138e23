from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import Address, Postal
from shop.core import money
from shop.orders.models.orders import Order


class PastOrder(Postal):
    """An order from the shop's earlier home. It is no `Order`, so no book or action can reach it.

    Amounts are in the smallest unit of its own `currency`.
    """

    class Payment(models.TextChoices):
        PENDING = "pending", _("Not paid")
        AUTHORIZED = "authorized", _("Authorised")
        PARTLY_PAID = "partially_paid", _("Partly paid")
        PAID = "paid", _("Paid")
        PARTLY_REFUNDED = "partially_refunded", _("Partly refunded")
        REFUNDED = "refunded", _("Refunded")
        VOIDED = "voided", _("Voided")
        EXPIRED = "expired", _("Expired")

    #: Its number here, which no `Order` has: the one in its `reference`, if that was free.
    id = models.BigAutoField(primary_key=True)
    #: As its customer knows it, such as "#1001".
    reference = models.CharField(_("order"), max_length=255, unique=True)
    email = models.EmailField(blank=True)
    billing_address = models.JSONField(null=True)
    created = models.DateTimeField(_("placed"))
    status = models.CharField(max_length=15, choices=Order.Status)
    payment = models.CharField(_("payment"), max_length=20, choices=Payment, blank=True)
    payment_method = models.CharField(max_length=100, blank=True)
    shipping_name = models.CharField(max_length=100, blank=True)
    discount_code = models.CharField(max_length=255, blank=True)
    #: For staff only.
    note = models.TextField(blank=True)
    #: Each has a `name`, `sku`, `quantity`, `unit_price` and whether it `is_shipped`.
    lines = models.JSONField(default=list)
    #: Their names and SKUs, for searching.
    items = models.TextField(blank=True)

    currency = models.CharField(max_length=3)
    discount = models.BigIntegerField()
    shipping = models.BigIntegerField()
    tax = models.BigIntegerField()
    includes_tax = models.BooleanField()
    total = models.BigIntegerField()
    refunded = models.BigIntegerField()
    #: Paid, less refunds.
    spent = models.BigIntegerField()

    FOUND_BY = ("reference", "email", "name", "items")

    class Meta:
        ordering = ["-created", "-id"]
        default_permissions = ()
        indexes = [
            models.Index(fields=["email", "created"], name="past_order_by_email"),
            models.Index(fields=["created", "id"], name="past_order_by_date"),
        ]
        verbose_name = _("past order")
        verbose_name_plural = _("past orders")

    def __str__(self) -> str:
        return gettext("Order %s") % self.shown_number(self.pk, self.reference)

    @staticmethod
    def shown_number(pk: int, reference: str) -> str:
        """Like any order's, unless another order has that number."""
        return str(pk) if reference == f"#{pk}" else reference

    def get_absolute_url(self) -> str:
        return f"/orders/{self.pk}/"

    @property
    def outcome(self) -> str:
        is_undone = self.payment == self.Payment.REFUNDED and self.status != Order.Status.CANCELLED
        return Order.Outcome.REFUNDED.value if is_undone else ""

    def get_outcome_display(self) -> str:
        return str(Order.Outcome(self.outcome).label)

    @property
    def billed_to(self) -> Postal:
        return Address(**self.billing_address) if self.billing_address else self

    @property
    def subtotal(self) -> int:
        return sum(line["unit_price"] * line["quantity"] for line in self.lines)

    @property
    def adjustment(self) -> int:
        """What the file's total has beyond its parts, such as duties, a tip or an edit."""
        added = self.shipping + (0 if self.includes_tax else self.tax)
        return self.total - (self.subtotal - self.discount + added)

    def decimal(self, amount: int) -> Decimal:
        return Decimal(amount).scaleb(-money.precision(self.currency))

    def display(self, amount: int) -> str:
        return money.display(amount, self.currency)

    @property
    def shown_total(self) -> str:
        return self.display(self.total)

    @property
    def shown_lines(self) -> list[dict[str, Any]]:
        return [
            line
            | {"unit_price": self.display(line["unit_price"])}
            | {"subtotal": self.display(line["unit_price"] * line["quantity"])}
            for line in self.lines
        ]

    @property
    def shown_sums(self) -> Iterator[tuple[str, str, str, bool]]:
        """Each has a name, a detail, an amount, and whether it is the total."""
        rows = [
            (_("Subtotal"), "", self.subtotal),
            (_("Discount"), self.discount_code, -self.discount),
            (_("Shipping"), self.shipping_name, self.shipping),
            (_("Tax"), "", 0 if self.includes_tax else self.tax),
            (_("Other"), "", self.adjustment),
            (total := _("Total"), "", self.total),
            (_("Including tax of"), "", self.tax if self.includes_tax else 0),
            (_("Refunded"), "", -self.refunded),
        ]
        for name, detail, amount in rows:
            if amount or detail or name is total:
                yield str(name), detail, self.display(amount), name is total


class OrderNumberStart(models.Model):
    """The number that the owner last chose for the next order. There is at most one row."""

    number = models.BigIntegerField()

    class Meta:
        default_permissions = ()
