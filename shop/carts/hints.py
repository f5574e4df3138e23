"""What a shop assistant would mention: an offer on a product, or one that a cart nearly has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.accounts.shopper import Shopper
from shop.carts import contents
from shop.carts.contents import Contents
from shop.core import money
from shop.coupons import naming
from shop.coupons import services as coupons
from shop.coupons.models import FREE, Coupon, percent_off
from shop.coupons.offers import Offer
from shop.pricing import discounts, reach
from shop.pricing.lines import Bill, Item
from shop.pricing.reach import Step
from shop.pricing.services import price
from shop.sales.models import Product, Variant

MAX_STEPS = 2
MAX_ON_A_PRODUCT = 3


@dataclass(frozen=True)
class Hint:
    #: The discount's.
    name: str
    text: str
    #: Where to find what is lacking.
    url: str = ""


def for_cart(cart: Contents, bill: Bill) -> list[Hint]:
    """The offers that are within reach, and why a code that the cart has is not in its price."""
    held = [each for each in (*cart.offers, *cart.unasked) if each.code not in bill.refusals]
    steps = list(islice(_possible(cart, reach.steps(bill, held)), MAX_STEPS))
    by_code = {each.code: each for each in cart.coupons}
    elsewhere = (each.offer for each in steps if each.offer.get_products is not None)
    names = naming.named_by([by_code[each.code] for each in elsewhere])
    told = {*bill.savings, *(each.offer.code for each in steps)}
    idle = (each for each in held if not each.is_automatic and each.code not in told)
    return [
        *(_step(each, bill.goods, by_code[each.offer.code].pk, names) for each in steps),
        *(Hint(each.name, _why_idle(each, bill)) for each in idle),
    ]


def for_product(shopper: Shopper, product: Product, variants: Sequence[Variant]) -> list[Hint]:
    """The automatic discounts on it, led by what one more in the cart would gain."""
    if product.is_gift_card or not coupons.any_automatic():
        return []
    cart = contents.read(shopper, also=[product.pk])
    if not cart.lines:
        running = list(coupons.automatic())
        cart = contents.with_coupons([], running, (), shopper.user, also=[product.pk])
    reaching = {x.code for x in cart.unasked if product.pk in x.covers or product.pk in x.gives}
    found = [each for each in cart.coupons if each.is_automatic and each.code in reaching]
    found = sorted(found, key=lambda x: (x.kind != Coupon.Kind.BUY_GET, -x.pk))[:MAX_ON_A_PRODUCT]
    gives = [each for each in found if each.kind == Coupon.Kind.BUY_GET]
    names = naming.named_by(gives)
    hints = [Hint(x.name, f"{x.summary}. {naming.coverage(x, names)}".strip()) for x in found]
    if gives and (gain := _one_more(cart, product, variants)):
        return [gain, *(each for each in hints if each.name != gain.name)]
    return hints


def _possible(cart: Contents, steps: Sequence[Step]) -> Iterator[Step]:
    """Without those that ask for more of an item than there is, or for a second sum to spend."""
    limits = {x.variant_id: x.variant.limit for x in cart.lines}
    nearest = next((each for each in steps if each.spend), None)
    for step in steps:
        if step.spend and step is not nearest:
            continue
        if step.to_get and (item := _named_in_cart(step.offer, cart.items)):
            limit = limits[item.variant_id or 0]
            if limit is not None and item.quantity + step.to_get > limit:
                continue
        yield step


def _named_in_cart(offer: Offer, items: Sequence[Item]) -> Item | None:
    """The cheapest, since one more of a dearer item would not be the one that is given."""
    return reach.cheapest_given(items, offer) if offer.get_products is None else None


def _step(step: Step, items: Sequence[Item], coupon: int, names: naming.Names) -> Hint:
    offer = step.offer
    if step.spend:
        words = _("Spend %s more to get it.")
        if len(discounts.covered(items, offer)) < sum(item.ships for item in items):
            words = _("Spend %s more on the items that it is for.")
        return Hint(offer.name, words % money.display(step.spend))
    named = names.get((coupon, "get_" if step.to_get else ""), [])
    url = named[0].url if named else ""
    if step.to_buy:
        words = _("Add %(count)s more to get it.")
        if named:
            words = _("Add %(count)s more of %(what)s to get it.")
        return Hint(offer.name, words % {"count": step.to_buy, "what": naming.in_words(named)}, url)
    item, count = _named_in_cart(offer, items), step.to_get
    if item:
        words = ngettext(
            "Add one more %(what)s and it’s %(off)s.",
            "Add %(count)s more of %(what)s and they’re %(off)s.",
            count,
        )
    else:
        words = ngettext(
            "Add %(what)s and it’s %(off)s.",
            "Add %(count)s of %(what)s and they’re %(off)s.",
            count,
        )
    what = naming.in_words(named)
    if item:
        what = f"{item.name} ({item.options})" if item.options else item.name
    off = _("free") if offer.percent == FREE else percent_off(offer.percent)
    return Hint(offer.name, words % {"count": count, "what": what, "off": off}, url)


def _why_idle(offer: Offer, bill: Bill) -> str:
    if reason := discounts.obstacle(bill.goods, offer):
        return f"{_('We are keeping it for you.')} {reason}"
    if not bill.offers or all(each.stackable for each in [offer, *bill.offers]):
        return _("%s would save nothing more.") % offer
    words = _("It can’t be combined with %s. You get whichever saves you more.")
    return words % ", ".join(map(str, bill.offers))


def _one_more(cart: Contents, product: Product, variants: Sequence[Variant]) -> Hint | None:
    """What holds whichever variant is chosen, from the cheapest to the dearest."""
    priced = sorted((x for x in variants if x.in_stock and x.price), key=lambda x: x.price)
    if not (cart.lines and priced):
        return None
    products = {line.variant.product_id for line in cart.lines}
    before = cart.bill()
    bills = [
        price([*cart.items, Item.of(variant, 1)], cart.offers, unasked=cart.unasked)
        for variant in dict.fromkeys([priced[0], priced[-1]])
    ]
    for offer in (each for each in bills[0].offers if each.kind == Coupon.Kind.BUY_GET):
        if any(x.savings.get(offer.code, 0) <= before.savings.get(offer.code, 0) for x in bills):
            continue
        if any(each.total > before.total for each in bills):
            saving = min(each.discount for each in bills) - before.discount
            return Hint(offer.name, _("Add one now and save %s.") % money.display(saving))
        if product.pk in products:
            return Hint(offer.name, _("Add one more and it’s free."))
        return Hint(offer.name, _("Add this to your cart and it’s free."))
    return None
