"""The prices and stock of many variants at once, as staff see them on the shelves.

A variant's stock is what is available. What is on hand is that, and what orders were promised. A
sale leaves what is on hand as it was, so a count of it loses no sale.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet, Sum
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.orders import backorders
from shop.refunds.models import Return, ReturnItem
from shop.sales import index, inventory, services, stock
from shop.sales.models import MAX_COUNT, Product, Variant

PERMISSION = "sales.change_variant"
MAX_EDITS = 250


@dataclass(frozen=True)
class Shelf:
    variant: Variant
    promised: int

    @property
    def on_hand(self) -> int | None:
        return None if self.variant.stock is None else self.variant.stock + self.promised

    @property
    def owed(self) -> int:
        return max(0, -(self.variant.stock or 0))


@dataclass(frozen=True)
class Edit:
    variant: int
    regular_price: money.Money | None = None
    on_hand: int | None = None
    #: Units that came or, below zero, were lost.
    add: int | None = None


class BadEdit(Invalid):
    def __init__(self, variant: Variant, cause: ShopError, cell: str) -> None:
        super().__init__(cause.code, f"{variant}: {cause.message}", field="changes")
        self.variant, self.cell, self.reason = variant.pk, cell, cause.message


def find(text: str = "", category: int | None = None, owed: bool = False) -> QuerySet[Variant]:
    variants = Variant.objects.select_related("product").order_by("-product_id", "position", "pk")
    if text.strip():
        variants = variants.filter(product__in=inventory.search(Product.objects.all(), text))
    if category:
        variants = variants.filter(product__in=inventory.within(Product.objects.all(), [category]))
    return variants.filter(stock__lt=0) if owed else variants


def of(variants: Iterable[Variant]) -> list[Shelf]:
    variants = list(variants)
    ids = [each.pk for each in variants]
    promised = Counter(backorders.promised(ids))
    exchanges = ReturnItem.objects.filter(request__status__in=Return.OPEN, replacement__in=ids)
    held = exchanges.order_by().values_list("replacement")
    promised.update(dict(held.annotate(units=Sum(F("quantity") - F("settled")))))
    return [Shelf(each, promised[each.pk]) for each in variants]


@transaction.atomic
def change(edits: Sequence[Edit], note: str = "") -> list[str]:
    """Make all the edits or none, and say what each did."""
    shelves = {each.variant.pk: each for each in of(stock.lock(x.variant for x in edits).values())}
    steps, repriced, levels = [], [], {}
    for edit in edits:
        if not (shelf := shelves.pop(edit.variant, None)):
            message = _("Variant %s does not exist, or is listed twice.") % edit.variant
            raise Invalid("bad_variant", message, field="changes")
        variant = shelf.variant
        if edit.regular_price not in (None, variant.regular_price):
            steps.append(_reprice(variant, edit.regular_price or 0))
            repriced.append(variant)
        if edit.on_hand is not None or edit.add:
            try:
                on_hand = _on_hand(shelf, edit)
            except ShopError as refusal:
                raise BadEdit(variant, refusal, "add" if edit.add else "on_hand") from None
            levels[variant.pk] = on_hand - shelf.promised
            old = _("not tracked") if shelf.on_hand is None else shelf.on_hand
            names = {"item": variant, "old": old, "new": on_hand}
            steps.append(_("%(item)s: on hand %(old)s → %(new)s.") % names)
    Variant.objects.bulk_update(repriced, ["regular_price"])
    stock.count(levels, note)
    index.refresh(each.product_id for each in repriced)
    return steps


def _reprice(variant: Variant, price: money.Money) -> str:
    old, variant.regular_price = variant.regular_price, price
    try:
        services.check_variant(variant, ())
    except ShopError as refusal:
        raise BadEdit(variant, refusal, "regular_price") from None
    names = {"item": variant, "old": money.display(old), "new": money.display(price)}
    return _("%(item)s: price %(old)s → %(new)s.") % names


def _on_hand(shelf: Shelf, edit: Edit) -> int:
    if edit.on_hand is not None and edit.add:
        raise Invalid("count_or_add", _("Give either a count or what came, not both."))
    if (base := shelf.on_hand if edit.on_hand is None else edit.on_hand) is None:
        raise Invalid("not_tracked", _("Its stock is not tracked. Give a count to start."))
    on_hand = base + (edit.add or 0)
    if on_hand > MAX_COUNT or on_hand < min(0, shelf.on_hand or 0):
        raise Invalid("bad_count", _("That would leave %s on hand.") % on_hand)
    if on_hand < shelf.promised and not shelf.variant.backorders:
        message = _(
            "Orders were promised %s. Take some off those orders first, or let the variant keep "
            "selling when out of stock."
        )
        raise Invalid("below_promised", message % shelf.promised)
    return on_hand
