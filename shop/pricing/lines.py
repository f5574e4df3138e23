"""What goes into a price, and what comes out."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal

from django.utils.functional import Promise

from shop.core.money import MAX_DIGITS, Money
from shop.coupons.offers import Offer
from shop.pricing.delivery import Pickup
from shop.pricing.tax import parts
from shop.sales.models import STANDARD_TAX_CLASS, Variant


@dataclass(frozen=True)
class Item:
    """Some units of one variant or one fee, at one price."""

    variant_id: int | None
    product_id: int | None
    name: str
    unit_price: Money
    quantity: int
    options: str = ""
    sku: str = ""
    grams: int = 0
    tax_class: str = STANDARD_TAX_CLASS
    #: A fee's code. It has no variant or product, so no coupon covers it.
    fee: str = ""
    #: Money to spend later. It bears no tax, does not ship, and is never discounted.
    gift_card: bool = False

    @classmethod
    def of(cls, variant: Variant, quantity: int) -> "Item":
        return cls(
            variant_id=variant.pk,
            product_id=variant.product_id,
            name=variant.product.name,
            unit_price=variant.price,
            quantity=quantity,
            options=variant.label,
            sku=variant.sku,
            grams=variant.grams,
            tax_class=variant.product.tax_class,
            gift_card=variant.product.is_gift_card,
        )

    @property
    def ships(self) -> bool:
        """Only such items are discounted, or count towards a discount or free shipping."""
        return not (self.fee or self.gift_card)

    @property
    def subtotal(self) -> Money:
        return self.unit_price * self.quantity


@dataclass(frozen=True)
class Charge:
    """What an item or a delivery comes to. `total` is after the discount, with the tax."""

    discount: Money = 0
    tax_rate: Decimal = Decimal(0)
    tax: Money = 0
    total: Money = 0
    taxes: parts.Portions = ()


@dataclass(frozen=True)
class Rate:
    """A way to deliver these items, and its price."""

    id: int | None
    name: str
    price: Money
    #: It costs nothing once the goods, after discounts, reach this.
    free_above: Money | None = None
    _: KW_ONLY
    #: The fewest and the most working days that it takes.
    days: tuple[int, int] | None = None
    #: Where the buyer collects the items, if they are not sent.
    pickup: Pickup | None = None
    #: What each kilogram adds to `price`, for an estimate with no items to weigh.
    per_kg: Money = field(default=0, compare=False)

    def at(self, spend: Money) -> "Rate":
        is_free = self.free_above is not None and spend >= self.free_above
        return replace(self, price=0 if is_free else self.price, free_above=None)


def in_order(rates: Iterable[Rate]) -> list[Rate]:
    """The cheapest delivery first. Pick-up comes last, so that it is never taken for that."""
    return sorted(rates, key=lambda rate: (rate.pickup is not None, rate.price))


@dataclass(frozen=True)
class Bill:
    lines: list[tuple[Item, Charge]]
    #: None until there is an address.
    rate: Rate | None = None
    delivery: Charge = field(default_factory=Charge)
    #: Every way to deliver, `in_order`.
    rates: list[Rate] = field(default_factory=list)
    includes_tax: bool = False
    #: What each coupon took off, and why each of the others took nothing, by code.
    savings: dict[str, Money] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    #: A `Relief`, if there is one.
    tax_relief: str = ""
    shipping_taxed_as_goods: bool = False
    #: What the cheapest delivery would come to.
    standard_delivery: Charge = field(default_factory=Charge)
    #: Those that are in `savings`.
    offers: list[Offer] = field(default_factory=list)

    @property
    def goods(self) -> list[Item]:
        return [item for item, _ in self.lines if not item.fee]

    @property
    def fees(self) -> list[Item]:
        return [item for item, _ in self.lines if item.fee]

    @property
    def subtotal(self) -> Money:
        return sum(item.subtotal for item, _ in self.lines)

    @property
    def spend(self) -> Money:
        """What counts towards free shipping."""
        return sum(item.subtotal - charge.discount for item, charge in self.lines if item.ships)

    @property
    def gift_cards(self) -> Money:
        """What the gift cards that it buys come to."""
        return sum(item.subtotal for item, _ in self.lines if item.gift_card)

    @property
    def shipping(self) -> Money:
        return self.rate.price if self.rate else 0

    @property
    def discount(self) -> Money:
        return sum(self.savings.values())

    @property
    def tax(self) -> Money:
        return sum(charge.tax for _, charge in self.lines) + self.delivery.tax

    @property
    def taxes(self) -> parts.Portions:
        charges = [*(charge for _, charge in self.lines), self.delivery]
        return parts.added(portion for charge in charges for portion in charge.taxes)

    @property
    def levies(self) -> list[parts.Levy]:
        return parts.charged(self.taxes)

    @property
    def tax_deducted(self) -> Money:
        """The tax in the prices that this buyer does not pay."""
        return self.subtotal + self.shipping - self.discount - self.total if self.tax_relief else 0

    @property
    def total(self) -> Money:
        return sum(charge.total for _, charge in self.lines) + self.delivery.total


#: What a shopper agrees to. Waiting approvals hold a digest of it, so a change makes them stale.
_AGREED = {
    Item: "Item variant_id product_id name unit_price quantity options sku grams tax_class",
    Charge: "Charge discount tax_rate tax total",
    Rate: "Rate id name price",
    Bill: "Bill lines rate delivery rates includes_tax savings refusals",
}


def spelled_out(part: object) -> str:
    """A bill as text for a quote's ETag, which stays the same when a class gains a field."""
    if isinstance(part, list | tuple):
        return ("[%s]" if isinstance(part, list) else "(%s)") % ", ".join(map(spelled_out, part))
    if type(part) not in _AGREED:
        return repr(part)
    kind, *names = _AGREED[type(part)].split()
    values = (f"{name}={spelled_out(getattr(part, name))}" for name in names)
    return f"{kind}({', '.join(values)})"


def require_amount(amount: object) -> None:
    """For what an app's code gives, where 4.99 for 499 is the likely slip."""
    if type(amount) is not int or not 0 <= amount < 10**MAX_DIGITS:
        raise ValueError(f"An amount is an int of smallest units, such as 499, not {amount!r}.")


def require_name(name: object) -> None:
    text = str(name) if isinstance(name, str | Promise) else ""
    if not text.strip() or len(text) > 100 or "\0" in text:
        raise ValueError(f"A name is text of 1 to 100 characters, not {name!r}.")
