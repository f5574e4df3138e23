"""A cart as it stands now, with today's prices."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import Exists, QuerySet

from shop.accounts.models import Postal, User
from shop.accounts.shopper import Shopper
from shop.carts.models import CartLine
from shop.core.errors import ShopError
from shop.coupons import services as coupons
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer, offers
from shop.giftcards.models import GiftCard
from shop.giftcards.services import opened_by
from shop.pricing.destinations import Destination, destination
from shop.pricing.fees import fees_on
from shop.pricing.lines import Bill, Item
from shop.pricing.policies import Place, Sale
from shop.pricing.services import price
from shop.sales import stock


@dataclass(frozen=True)
class Contents:
    lines: list[CartLine]
    #: The coupons and automatic discounts that this buyer may use.
    coupons: list[Coupon]
    #: What those offer whose codes were entered, and why each other such code cannot be used.
    offers: list[Offer]
    refusals: dict[str, str]
    #: What the rest offer: the automatic ones, and those that came by a link.
    unasked: list[Offer]

    @property
    def metadata(self) -> dict[str, Any]:
        return self.lines[0].cart.metadata if self.lines else {}

    @cached_property
    def gift_cards(self) -> list[GiftCard]:
        """Those that are to pay."""
        codes = self.lines[0].cart.gift_cards if self.lines else []
        return list(opened_by(codes)) if codes else []

    @cached_property
    def items(self) -> list[Item]:
        """The goods, and then the fees."""
        goods = [Item.of(line.variant, line.quantity) for line in self.lines]
        return goods + fees_on(goods, self.metadata)

    def sent_to(
        self,
        address: Postal,
        customer: User | None,
        billed_to: Postal | None = None,
        shipping_method: int | None = None,
    ) -> Destination:
        to, number = Place.of(address), (billed_to or address).vat_number
        sale = Sale(to, tuple(self.items), customer, self.metadata, number)
        return destination(sale, shipping_method)

    def bill(self, to: Destination | None = None, shipping_method: int | None = None) -> Bill:
        bill = price(self.items, self.offers, to, shipping_method, unasked=self.unasked)
        return replace(bill, refusals=self.refusals | bill.refusals)


def read(
    shopper: Shopper, email: str = "", *, lock: bool = False, also: Collection[int] = ()
) -> Contents:
    """With `lock`, the variants and coupons stay as they were read until the transaction ends.

    `also` has products that are not in the cart, and that its offers are to know of.
    """
    lines = sorted(_lines(shopper.key, lock), key=lambda line: line.pk) if shopper.key else []
    if not lines:
        return Contents([], [], [], {}, [])
    first: Any = lines[0]
    codes, linked = first.cart.coupon_codes, first.cart.linked_codes
    found = coupons.with_codes([*codes, *linked], and_automatic=first.has_automatic, lock=lock)
    contents = with_coupons(lines, found, codes, shopper.user, email, also)
    gone = {code: coupons.unknown(code) for code in set(codes) - {each.code for each in found}}
    return replace(contents, refusals=contents.refusals | gone)


def _lines(owner: str, lock: bool) -> QuerySet[CartLine]:
    rows = CartLine.objects.filter(cart__owner=owner).select_related("cart", "variant__product")
    # So that a shop with no automatic discount spends no query on them.
    rows = rows.annotate(has_automatic=Exists(coupons.automatic()))
    if lock:
        # In the order of `stock.lock`.
        return rows.select_for_update(of=["variant"], no_key=True).order_by("variant_id")
    return rows


def with_coupons(
    lines: list[CartLine],
    found: Sequence[Coupon],
    entered: Collection[str],
    user: User | None,
    email: str = "",
    also: Collection[int] = (),
) -> Contents:
    obstacles = coupons.obstacles(found, user, email)
    usable = [coupon for coupon in found if coupon.code not in obstacles]
    every = offers(usable, {line.variant.product_id for line in lines}.union(also))
    return Contents(
        lines,
        usable,
        offers=[each for each in every if each.code in entered],
        refusals={code: why for code, why in obstacles.items() if code in entered},
        unasked=[each for each in every if each.code not in entered],
    )


def problem(line: CartLine) -> str:
    """What would stop this line at the checkout. Empty if nothing would."""
    try:
        stock.require(line.variant, line.quantity)
    except ShopError as error:
        return error.message
    return ""
