"""Changing an order's address or items: by its customer until preparation starts, and by staff
until something ships."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace

from django.utils.translation import gettext as _

from shop.accounts.models import Postal
from shop.core import money
from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import offers
from shop.orders import billing, closing, documents, funds, gift_cards, lapsing, repricing
from shop.orders.changes import Change, listing
from shop.orders.models import Order, OrderLine
from shop.payments.sources import Source
from shop.pricing.destinations import taxation
from shop.pricing.fees import fees_on
from shop.pricing.lines import Item
from shop.pricing.services import price
from shop.sales import stock
from shop.sales.models import Variant


@dataclass(frozen=True)
class Swap:
    """Some units of a line, and the variant that is wanted in their place."""

    line: int
    variant: int
    quantity: int = 1


def change_address(change: Change, address: Postal, source: Source | None = None) -> None:
    """Deliver elsewhere. Tax and shipping follow the address."""
    order = change.order
    _begin(change)
    to = repricing.after_move(change, address)
    with lapsing.undoable(change, moves=to is not None):
        for name, value in address.postal().items():
            setattr(order, name, value)
        step = _("Delivery address changed to: %s.") % ", ".join(order.postal_lines())
        change.note(step, _("New address"))
        if to:
            repricing.reprice(change, [copy(line) for line in change.lines], to, source)
    if documents.correct_buyer(order, change.lines):
        change.note(_("A corrected invoice replaces the earlier one."))


def swap(change: Change, swaps: Sequence[Swap], source: Source | None = None) -> None:
    """Swap units for other variants of the same products, and settle the difference."""
    _begin(change)
    if not swaps:
        raise Invalid("required", _("Say which items to swap."), field="items")
    _amend(change, swaps, {}, {}, source)


def edit(
    change: Change, remove: Mapping[int, int], add: Mapping[int, int], source: Source | None = None
) -> None:
    """Take off units, by line id, and put on others, by variant id, at today's prices.

    Units that give way to another variant of their product are swapped, and so keep their terms.
    """
    _begin(change)
    if not (remove or add) or any(quantity < 1 for quantity in add.values()):
        raise Invalid("required", _("Say which items to add or remove."), field="items")
    going, coming = Counter(change.units(remove)), Counter(add)
    products = dict(Variant.objects.filter(pk__in=add).values_list("pk", "product"))
    swaps = []
    for pk in add:
        if pk not in products:
            raise NotFound(_("There is no variant %s. Look it up among the products.") % pk)
        for line in (each for each in going if each.product_id == products[pk]):
            if count := min(going[line], coming[pk]):
                swaps.append(Swap(line.pk, pk, count))
                going[line] -= count
                coming[pk] -= count
    _amend(change, swaps, +going, +coming, source)


def require_unshipped(order: Order) -> None:
    if order.is_closed:
        funds.require_open(order)
    if not order.is_open_to_change and order.status != Order.Status.PREPARING:
        raise ShopError("too_late", _("Some of it has shipped. Refund items, or start a return."))


def _begin(change: Change) -> None:
    (require_unshipped if change.actor.is_staff else funds.require_open)(change.order)
    change.limit_repeats()
    change.email = "order_changed"
    if change.order.status == Order.Status.PREPARING:
        change.staff_notes.append(_("It is being prepared. Tell whoever is packing it."))


def _amend(
    change: Change,
    swaps: Sequence[Swap],
    going: Mapping[OrderLine, int],
    coming: Mapping[int, int],
    source: Source | None,
) -> None:
    order = change.order
    is_all = going == change.to_ship and not gift_cards.standing(change.lines)
    if is_all and not (swaps or coming):
        change.note(
            _("Cancelled: %s.") % listing(going), _("%s is cancelled") % change.order, mailed=""
        )
        change.note(_("Nothing is left to ship, so the order is cancelled."))
        closing.close(change, Order.Status.CANCELLED, source)
        return
    variants = lock_variants(change, swaps, *map(_variant_of, going), *coming)
    kept = {line: copy(line) for line in change.lines}
    moves: Counter[Variant] = Counter()

    def take_off(line: OrderLine, quantity: int) -> Money:
        """Gives what had been refunded for these units."""
        if line.gift_card:
            why = _("A gift card can’t be changed on an order. Cancel the order, or refund it.")
            raise Invalid("gift_card", why, field="items")
        if not 0 < quantity <= kept[line].to_ship:
            raise Invalid("quantity", _("The order does not have that many of %s.") % line)
        allowance = line.allowance_on(quantity, after=line.quantity - kept[line].quantity)
        kept[line].quantity -= quantity
        kept[line].allowance -= allowance
        moves[variants[_variant_of(line)]] += quantity
        return allowance

    added: list[OrderLine] = []
    even = not (going or coming)
    for each in swaps:
        line = change.line(each.line)
        if each.variant == _variant_of(line):
            raise Invalid("same_variant", _("Choose a variant other than the one ordered."))
        allowance = take_off(line, each.quantity)
        item = replacement(line, each, variants)
        even &= item.unit_price == line.unit_price
        inherited = {"split_from": line.split_from or line.pk, "taxes": line.portions}
        added.append(OrderLine(order=order, **asdict(item), **inherited, allowance=allowance))
        moves[variants[each.variant]] -= each.quantity
        change.note(
            _("Swapped %(count)s × %(old)s for %(new)s, at %(price)s each.")
            % {
                "count": each.quantity,
                "old": line,
                "new": item.options,
                "price": money.display(item.unit_price),
            },
            _("Items changed"),
        )
    refunded = sum(take_off(line, quantity) for line, quantity in going.items())
    if going:
        change.note(_("Taken off the order: %s.") % listing(going), _("Items changed"))
    moves.subtract({variants[pk]: quantity for pk, quantity in coming.items()})
    stock.move(moves, order.pk)
    new = [Item.of(variants[pk], quantity) for pk, quantity in coming.items()]
    if any(each.gift_card for each in new):
        raise Invalid("gift_card", _("A gift card needs an order of its own."), field="items")
    with lapsing.undoable(change):
        if going or coming:
            goods = [line.item for line in (*kept.values(), *added) if not line.fee] + new
            new += _follow_with_fees(change, kept.values(), [x for x in goods if x.quantity])
        lines = [*(line for line in kept.values() if line.quantity), *added, *_add(change, new)]
        to = repricing.as_sold(order, lines) if even else repricing.after_swap(change, lines)
        repricing.reprice(change, lines, to, source, refunded_before=refunded)


def _add(change: Change, items: Sequence[Item]) -> list[OrderLine]:
    """Lines taxed at today's rates, and covered by those of the order's coupons that reach them."""
    if not items:
        return []
    order = change.order
    coupons = list(Coupon.objects.filter(code__in=[each["code"] for each in order.offers]))
    products = {item.product_id for item in items if item.product_id}
    reached = {each.code: each for each in offers(coupons, products)}
    order.offers = [each.reaching(reached.get(each.code, each)).to_json() for each in order.terms]
    to = replace(
        repricing.as_sold(order, change.lines),
        taxes=taxation(repricing.sale_to(order, order, items), order.shop),
    )
    lines = OrderLine.objects.bulk_create(billing.lines_of(order, price(items, [], to)))
    for line in lines:
        names = {"count": line.quantity, "item": line, "price": money.display(line.unit_price)}
        change.note(_("Added %(count)s × %(item)s, at %(price)s each.") % names, _("Items changed"))
    return lines


def _follow_with_fees(change: Change, lines: Iterable[OrderLine], goods: list[Item]) -> list[Item]:
    """Move each fee by as much as these goods move it today, and give those that are new."""
    before, after = (
        {each.fee: each for each in fees_on(some, change.order.metadata)}
        for some in ([line.item for line in change.goods], goods)
    )
    for line in (each for each in lines if each.fee):
        new = after.pop(line.fee, None)
        if not (old := before.get(line.fee)) or old == new:
            continue
        line.quantity = max(
            line.cancelled, line.quantity + new.quantity - old.quantity if new else 0
        )
        line.unit_price = max(0, line.unit_price + (new or old).unit_price - old.unit_price)
        names = {"item": line, "amount": money.display(line.unit_price * line.standing)}
        change.note(_("%(item)s now comes to %(amount)s.") % names)
    return [each for code, each in after.items() if code not in before]


def lock_variants(change: Change, swaps: Sequence[Swap], *others: int) -> dict[int, Variant]:
    swapped = (pk for each in swaps for pk in (each.variant, _variant_of(change.line(each.line))))
    return stock.lock([*swapped, *others])


def replacement(line: OrderLine, wanted: Swap, variants: dict[int, Variant]) -> Item:
    """What replaces some units. If the two variants cost the same today, the price stays."""
    new = variants.get(wanted.variant)
    if new is None or new.product_id != line.product_id or not new.for_sale:
        raise Invalid(
            "other_product", _("Choose one of the variants of %s that are on sale.") % line.name
        )
    even = new.price == variants[_variant_of(line)].price
    unit_price: Money = line.unit_price if even else new.price
    item = Item.of(new, wanted.quantity)
    return replace(item, unit_price=unit_price, tax_class=line.tax_class, gift_card=line.gift_card)


def _variant_of(line: OrderLine) -> int:
    if line.variant_id is None:
        raise Invalid("fee", _("%s is a charge, and goes with the items.") % line, field="items")
    return line.variant_id
