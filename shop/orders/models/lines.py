from dataclasses import fields

from django.db import models
from django.utils.translation import gettext_lazy as _

from shop.core.fields import MoneyField
from shop.core.money import Money
from shop.orders.models.orders import Order
from shop.pricing.lines import Charge, Item
from shop.pricing.tax import parts
from shop.sales.models import Product, Variant


class OrderLine(models.Model):
    """Units of a variant or a fee. Fees and gift cards never ship: they stand, or are cancelled."""

    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    variant = models.ForeignKey(Variant, models.PROTECT, null=True, related_name="+")
    product = models.ForeignKey(Product, models.PROTECT, null=True, related_name="+")
    #: A fee's code.
    fee = models.CharField(max_length=50, blank=True)
    gift_card = models.BooleanField(default=False, db_default=False)
    name = models.CharField(max_length=255)
    options = models.TextField(blank=True)
    sku = models.CharField(_("SKU"), max_length=255, blank=True)
    grams = models.PositiveIntegerField()
    tax_class = models.CharField(max_length=50)
    unit_price = MoneyField()
    quantity = models.PositiveIntegerField()
    discount = MoneyField()
    tax_rate = models.DecimalField(max_digits=7, decimal_places=4)
    tax = MoneyField()
    #: With a relief, these are the taxes that were not charged.
    taxes = parts.PortionsField()
    total = MoneyField()
    #: The id of the line, perhaps gone, from which swaps split this one. They are priced as one.
    split_from = models.BigIntegerField(null=True)
    #: For a replacement: the line whose units were exchanged for it, and what those had cost.
    replaces = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    trade_in = MoneyField(default=0)
    #: Refunded for units that stayed with the customer. The next to come back give that much less.
    allowance = MoneyField(default=0)

    # Where the units are. One is cancelled before it ships, or returned after.
    cancelled = models.PositiveIntegerField(default=0)
    shipped = models.PositiveIntegerField(default=0)
    returning = models.PositiveIntegerField(default=0)
    returned = models.PositiveIntegerField(default=0)
    restocked = models.PositiveIntegerField(default=0)
    #: Those of the returned that were replaced.
    exchanged = models.PositiveIntegerField(default=0)

    FOUND_BY = ("name", "sku")
    COUNTS = (
        "cancelled",
        "shipped",
        "returning",
        "returned",
        "restocked",
        "exchanged",
        "allowance",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(
                    quantity__gte=models.F("cancelled") + models.F("shipped"),
                    shipped__gte=models.F("returning") + models.F("returned"),
                    restocked__lte=models.F("cancelled")
                    + models.F("returning")
                    + models.F("returned"),
                ),
                name="each_unit_is_in_one_place",
            ),
            models.CheckConstraint(
                condition=models.Q(fee="", variant__isnull=False, product__isnull=False)
                | ~models.Q(fee="") & models.Q(variant=None, product=None, shipped=0, restocked=0),
                name="goods_or_a_fee",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.options})" if self.options else self.name

    @property
    def item(self) -> Item:
        return Item(**{field.name: getattr(self, field.name) for field in fields(Item)})

    @property
    def subtotal(self) -> Money:
        """What it adds to the order's subtotal: for a replacement, only the difference."""
        replaced = self.replaces.unit_price if self.replaces else 0
        return (self.unit_price - replaced) * self.quantity

    @property
    def portions(self) -> parts.Portions:
        return parts.stored(self.taxes, self.tax_rate, self.total, self.tax)

    @property
    def stack(self) -> parts.Stack:
        return self.portions[0].taxes

    @property
    def has_tax_deducted(self) -> bool:
        order = self.order
        return bool(order.includes_tax and order.tax_relief and parts.combined(self.stack))

    @property
    def cancellable(self) -> int:
        """Units that have neither shipped nor been cancelled."""
        return self.quantity - self.cancelled - self.shipped

    @property
    def to_ship(self) -> int:
        return 0 if self.fee or self.gift_card else self.cancellable

    @property
    def kept(self) -> int:
        """Units that have shipped, and are not on their way back."""
        return self.shipped - self.returning - self.returned

    @property
    def given_back(self) -> int:
        """Units that were returned or refunded after shipping, and not replaced."""
        return self.returned - self.exchanged

    @property
    def standing(self) -> int:
        """Units that are neither cancelled nor returned."""
        return self.quantity - self.cancelled - self.returned

    def share(self, units: int, after: int = 0) -> Charge:
        """What the next units to be given back were sold for. All the units add up to the line."""
        total = self._part(self.total, units, after)
        if self.order.includes_tax:
            charged, tax = total, min(self._part(self.tax, units, after), total)
        else:
            charged = min(self._part(self.total - self.tax, units, after), total)
            tax = total - charged
        discount = self.unit_price * units - charged
        if self.has_tax_deducted:
            discount = self._part(self.discount, units, after)
        taxes = parts.fit(self.portions, total - tax, tax)
        return Charge(discount, self.tax_rate, tax, total, taxes)

    def allowance_on(self, units: int, after: int = 0, *, unshipped: bool = False) -> Money:
        """What has been refunded already for the next units. Shipped ones bear it first."""
        ahead = after + (self.shipped - self.returned if unshipped else 0)
        unused = max(0, self.allowance - self._part(self.total, ahead))
        return min(unused, self._part(self.total, units, after))

    def worth(self, units: int, after: int = 0, *, unshipped: bool = False) -> Money:
        """What the next units give back."""
        paid = self._part(self.total, units, after)
        return paid - self.allowance_on(units, after, unshipped=unshipped)

    def _part(self, amount: Money, units: int, after: int = 0) -> Money:
        gone = self.cancelled + self.returned + after
        return amount * (gone + units) // self.quantity - amount * gone // self.quantity
