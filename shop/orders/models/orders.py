from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import Address, Postal
from shop.core.fields import MoneyField
from shop.core.models import Shop
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.pricing import delivery
from shop.pricing.policies import Place
from shop.pricing.tax import parts

if TYPE_CHECKING:
    from shop.orders.models.lines import OrderLine

#: How these statuses of an order, or of its parcel, read when the customer collects it.
AT_PICKUP = {
    "partly_shipped": _("Partly ready"),
    "shipped": _("Ready to collect"),
    "delivered": _("Collected"),
}


def named_savings(
    offers: list[dict[str, Any]], savings: dict[str, Money]
) -> list[tuple[str, Money]]:
    names = {each["code"]: str(Offer.from_json(each)) for each in offers}
    return [(names.get(code, code), saved) for code, saved in savings.items()]


class Order(Postal):
    """What was bought, as it was sold. Its id is its number."""

    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Awaiting payment")
        CONFIRMED = "confirmed", _("Confirmed")
        PREPARING = "preparing", _("Being prepared")
        PARTLY_SHIPPED = "partly_shipped", _("Partly shipped")
        SHIPPED = "shipped", _("Shipped")
        DELIVERED = "delivered", _("Delivered")
        CANCELLED = "cancelled", _("Cancelled")
        EXPIRED = "expired", _("Expired")

    class Outcome(models.TextChoices):
        RETURNING = "returning", _("Being returned")
        RETURNED = "returned", _("Returned")
        REFUNDING = "refunding", _("Being refunded")
        REFUNDED = "refunded", _("Refunded")

    class Channel(models.TextChoices):
        CHAT = "chat", _("In the chat")
        HELPED = "helped", _("Helped by the chat")
        PAGE = "page", _("Shop pages")
        API = "api", _("API")
        MCP = "mcp", _("An outside assistant (MCP)")
        STAFF = "staff", _("Taken by staff")

    customer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="orders"
    )
    email = models.EmailField()
    #: The fields of a `Postal`. None if the bill goes where the goods do.
    billing_address = models.JSONField(null=True, editable=False)
    #: The secret in a guest's link. An account's order has none, and is reached by signing in.
    link_key = models.CharField(max_length=32, null=True, unique=True, editable=False)
    status = models.CharField(max_length=15, choices=Status, default=Status.UNPAID)
    #: Set once the whole sale is undone after shipping. People read it in place of the status.
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    cancel_reason = models.CharField(max_length=500, blank=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    changed = models.DateTimeField(_("changed"), default=timezone.now, db_index=True)
    #: When they last changed what is to ship, or where to.
    changed_by_customer = models.DateTimeField(_("changed by the customer"), null=True)
    #: What its packing slip and its label were made for, and whether either is out of date.
    #: See `shop.orders.papers`.
    papers = models.JSONField(default=dict, editable=False)
    needs_repacking = models.BooleanField(default=False, editable=False)
    #: Empty where it is not known. See `shop.orders.attribution`.
    channel = models.CharField(
        _("channel"), max_length=10, choices=Channel, blank=True, editable=False
    )
    #: The chat that it was placed in or helped by, which may have been deleted since.
    conversation = models.UUIDField(null=True, editable=False)
    #: When an unpaid order expires, or the unpaid change to a confirmed one lapses.
    expires = models.DateTimeField(null=True)
    #: The order as it was paid for, while a change to it is unpaid. See `shop.orders.lapsing`.
    as_paid = models.JSONField(null=True, editable=False)

    #: See `shop.core.metadata`.
    metadata = models.JSONField(default=dict, editable=False)
    #: The keys of it that came from the cart. The others are about this order alone.
    cart_keys = models.JSONField(default=list, editable=False)

    #: The ids of the gift cards that paid for it or came of it, which are locked with it.
    gift_cards = models.JSONField(null=True, editable=False)
    #: The fields of a `Recipient`. None if the gift cards that it buys go to the buyer.
    gift_recipient = models.JSONField(null=True, editable=False)

    offers = models.JSONField(default=list)
    #: What each coupon took off, by code.
    savings = models.JSONField(default=dict)
    includes_tax = models.BooleanField(default=False)
    tax_relief = models.CharField(max_length=15, choices=parts.Relief, blank=True)

    shipping_method = models.BigIntegerField(null=True)
    shipping_name = models.CharField(max_length=100)
    #: The fewest and the most working days, and the day on which they began.
    shipping_days = models.JSONField(null=True, editable=False)
    days_count_from = models.DateField(null=True, editable=False)
    #: The fields of a `Pickup`. None if the order is sent.
    pickup = models.JSONField(null=True, editable=False)
    shipping = MoneyField(default=0)
    shipping_tax_rate = models.DecimalField(max_digits=7, decimal_places=4, default=0)
    shipping_tax = MoneyField(default=0)
    shipping_taxes = parts.PortionsField()
    shipping_taxed_as_goods = models.BooleanField(default=False)
    shipping_total = MoneyField(default=0)
    #: What the cheapest delivery would have come to. A withdrawal refunds this much.
    standard_shipping_total = MoneyField(default=0)

    #: Of the goods and the fees.
    subtotal = MoneyField(default=0)
    discount = MoneyField(default=0)
    tax = MoneyField(default=0)
    #: Empty on an order from before taxes had names.
    taxes = parts.PortionsField()
    total = MoneyField(default=0)
    #: The part of the total that is no longer owed: cancelled, returned or forgiven. Units that
    #: were exchanged are in neither: their replacements stand in for them.
    credited = MoneyField(default=0)
    #: The part of `credited` that was too little to charge.
    waived = MoneyField(default=0)
    #: Kept from refunds, since what stayed lost its discount. See `shop.orders.lost_offers`.
    held_back = MoneyField(default=0, editable=False)
    #: Payments less refunds.
    held = MoneyField(default=0)
    #: It ships unpaid, and is paid on delivery or at pick-up. That ends once it is paid.
    on_delivery = models.BooleanField(default=False, editable=False)
    #: What its parcel went out to collect, until staff book that. Later credits do not lower it.
    cash_awaited = MoneyField(default=0, editable=False)

    FOUND_BY = ("email", "name")
    #: The `purpose` of its payments.
    PURPOSE = "order"

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["status", "id"]),
            models.Index(fields=["customer", "id"]),
            models.Index(fields=["email", "id"], name="order_by_email"),
            models.Index(
                fields=["id"], condition=models.Q(cash_awaited__gt=0), name="order_awaiting_cash"
            ),
            models.Index(
                fields=["changed_by_customer"],
                condition=models.Q(changed_by_customer__isnull=False),
                name="order_by_customers_change",
            ),
            models.Index(
                fields=["id"], condition=models.Q(needs_repacking=True), name="order_to_repack"
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(held__gte=0, held__lte=models.F("total") - models.F("credited")),
                name="holds_no_more_than_is_owed",
            )
        ]
        permissions = [
            ("fulfil_order", _("Can prepare and ship an order")),
            ("refund_order", _("Can cancel and refund an order")),
            ("note_order", _("Can add a staff note to an order")),
            ("export_order", _("Can export orders and invoices")),
        ]

    def __str__(self) -> str:
        return _("Order %s") % self.pk

    def get_absolute_url(self) -> str:
        return f"/orders/{self.pk}/"

    @cached_property
    def shop(self) -> Shop:
        return Shop.current()

    @property
    def billed_to(self) -> Postal:
        """Whom the invoice names, with their company and VAT number."""
        return Address(**self.billing_address) if self.billing_address else self

    @property
    def is_pickup(self) -> bool:
        return bool(self.pickup)

    def word_for(self, status: models.TextChoices) -> str:
        """Its status, or its parcel's, as people read it."""
        return str((self.is_pickup and AT_PICKUP.get(status)) or status.label)

    def get_status_display(self) -> str:  # type: ignore[no-redef]
        return self.word_for(self.Status(self.status))

    @property
    def collected_at(self) -> delivery.Pickup | None:
        return delivery.Pickup(**self.pickup) if self.pickup else None

    @property
    def taxed_at(self) -> Place:
        return Place.of(self.collected_at or self)

    @property
    def arrival(self) -> delivery.Arrival | None:
        """While it is awaited. For an unpaid order, as if it were paid today."""
        if not self.shipping_days or self.is_closed or self.status == self.Status.DELIVERED:
            return None
        return delivery.arrival(self.shipping_days, self.days_count_from)

    @property
    def goods(self) -> list["OrderLine"]:
        return [line for line in self.lines.all() if not line.fee]

    @property
    def picks(self) -> list[dict[str, object]]:
        """What is still to go into its box."""
        return [
            {"variant": x.variant_id, "sku": x.sku, "name": x.name, "options": x.options}
            | {"quantity": x.to_ship}
            for x in self.lines.all()
            if x.to_ship
        ]

    @property
    def terms(self) -> list[Offer]:
        """The discounts that it was sold with."""
        return [Offer.from_json(each) for each in self.offers]

    @property
    def deal_products(self) -> set[int]:
        """The ids of those that can be the X or the Y of its "buy X, get Y" offers."""
        deals = (each for each in self.terms if each.kind == Coupon.Kind.BUY_GET)
        return {pk for each in deals for pk in each.covers | each.gives}

    @property
    def named_savings(self) -> list[tuple[str, Money]]:
        """What each discount took off, under the name that the shopper saw."""
        return named_savings(self.offers, self.savings)

    @property
    def fees(self) -> list["OrderLine"]:
        return [line for line in self.lines.all() if line.fee]

    @property
    def tax_deducted(self) -> Money:
        """The tax in the prices that this buyer does not pay."""
        return self.subtotal + self.shipping - self.discount - self.total if self.tax_relief else 0

    @property
    def levies(self) -> list[parts.Levy]:
        return parts.charged(self.taxes)

    @property
    def shipping_portions(self) -> parts.Portions:
        amounts = self.shipping_total, self.shipping_tax
        return parts.stored(self.shipping_taxes, self.shipping_tax_rate, *amounts)

    @property
    def owed(self) -> Money:
        return self.total - self.credited

    @property
    def due(self) -> Money:
        """What is still to pay."""
        return self.owed - self.held

    @property
    def cash_to_collect(self) -> Money:
        """What is to be paid at the door, or at the counter."""
        return self.cash_awaited or (self.due if self.on_delivery else 0)

    @property
    def is_closed(self) -> bool:
        return self.status in (self.Status.CANCELLED, self.Status.EXPIRED)

    @property
    def is_open_to_change(self) -> bool:
        """Whether preparation has yet to start."""
        return self.status in (self.Status.UNPAID, self.Status.CONFIRMED)
