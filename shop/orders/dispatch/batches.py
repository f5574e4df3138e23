"""Orders that go out together. Each that cannot is named, with the reason."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.core import money, preview_etag
from shop.core.errors import Invalid, ShopError
from shop.deposits import services as deposits
from shop.orders import backorders, deliveries, papers, search
from shop.orders.changes import Actor, changing, listing
from shop.orders.deliveries import Tracking
from shop.orders.models import Order, OrderLine

MAX_ORDERS = 1000


@dataclass(frozen=True)
class Held:
    """An order that is left out."""

    order: int
    code: str
    message: str

    def __str__(self) -> str:
        names = {"order": self.order, "reason": self.message}
        return _("Order %(order)s is left out. %(reason)s") % names


@dataclass
class Batch:
    #: Oldest first, with their lines.
    orders: list[Order] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)

    def hold(self, pk: int, refusal: ShopError) -> None:
        self.orders = [order for order in self.orders if order.pk != pk]
        self.held.append(Held(pk, refusal.code, refusal.message))

    def as_packed(self) -> "Batch":
        """Without those that have changed since their slip or their label was made."""
        batch = Batch(self.orders, list(self.held))
        for order in self.orders:
            try:
                papers.require_current(order, list(order.lines.all()))
            except ShopError as refusal:
                batch.hold(order.pk, refusal)
        return batch

    @property
    def steps(self) -> list[str]:
        """What shipping it would do."""
        count = len(self.orders)
        total = ngettext(
            "%d order ships, and its customer is emailed.",
            "%d orders ship, and their customers are emailed.",
            count,
        )
        return [total % count, *map(str, self.held), *map(_described, self.orders)]


@dataclass
class Outcome:
    shipped: list[int] = field(default_factory=list)
    #: Had shipped with no tracking number, and now have one.
    tracked: list[int] = field(default_factory=list)
    #: Had these tracking numbers already.
    unchanged: list[int] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts: list[tuple[str, list[int] | list[Held]]] = [
            (_("Orders shipped: %d."), self.shipped),
            (_("Given their tracking number: %d."), self.tracked),
            (_("Imported before: %d."), self.unchanged),
            (_("Left out: %d."), self.held),
        ]
        return " ".join(text % len(ids) for text, ids in counts if ids or ids is self.shipped)


def waiting() -> list[int]:
    """All that are ready to ship."""
    return ids_of(_ready(Order.objects.all()))


def ids_of(orders: QuerySet[Order]) -> list[int]:
    """Enough of them for `gather` to tell whether they are too many."""
    return list(orders.order_by("pk").values_list("pk", flat=True)[: MAX_ORDERS + 1])


def gather(ids: Collection[int], *, lock: bool = False) -> Batch:
    if len(ids := sorted(set(ids))) > MAX_ORDERS:
        message = _("That is over %d orders. Take them in several goes.") % MAX_ORDERS
        raise Invalid("too_many", message)
    chosen = Order.objects.filter(pk__in=ids).order_by("pk")
    if lock:
        lock_all(chosen)
    found = chosen.prefetch_related("lines").in_bulk()
    ready = set(_ready(chosen).values_list("pk", flat=True))
    batch = Batch([order for pk, order in found.items() if pk in ready])
    for pk in ids:
        if pk not in found:
            batch.hold(pk, ShopError("not_found", _("There is no such order.")))
        elif pk not in ready:
            batch.hold(pk, _obstacle(found[pk]))
    return batch


def lock_all(orders: QuerySet[Order]) -> None:
    """Every order before any deposit, as `shop.orders.changes` has it."""
    locked = orders.order_by("pk").select_for_update(no_key=True)
    for customer in sorted(filter(None, set(locked.values_list("customer", flat=True)))):
        deposits.lock(customer)


def record(orders: Iterable[Order], paper: str) -> None:
    """Their slips or their labels have been made, from orders that are locked."""
    for order in (orders := list(orders)):
        papers.record(order, paper)
    Order.objects.bulk_update(orders, ["papers", "needs_repacking"], batch_size=200)


@transaction.atomic
def ship(
    ids: Collection[int], actor: Actor, carrier: str = "", *, agreed: str | None = None
) -> Outcome:
    """All that is left of each order, in one parcel. `agreed` is the fingerprint of `steps`."""
    batch = gather(ids, lock=True).as_packed()
    preview_etag.require(agreed, preview_etag.fingerprint(batch.steps))
    for order in batch.orders:
        try:
            with changing(order.pk, actor) as change:
                deliveries.ship(change, Tracking("" if order.pickup else carrier))
        except ShopError as refusal:
            batch.hold(order.pk, refusal)
    return Outcome(shipped=[order.pk for order in batch.orders], held=batch.held)


def to_ship(order: Order) -> dict[OrderLine, int]:
    return {line: line.to_ship for line in order.lines.all() if line.to_ship}


def _ready(orders: QuerySet[Order]) -> QuerySet[Order]:
    return search.to_ship(orders).exclude(pk__in=backorders.waiting().values("order"))


def _described(order: Order) -> str:
    names = {"order": order, "items": listing(to_ship(order)), "name": order.name}
    names["address"] = ", ".join(order.postal_lines())
    if order.pickup:
        text = _("%(order)s: %(items)s, ready for %(name)s to collect.") % names
    else:
        text = _("%(order)s: %(items)s, to %(address)s.") % names
    if cash := order.cash_to_collect:
        text += " " + _("It collects %s.") % money.display(cash)
    return text


def _obstacle(order: Order) -> ShopError:
    if order.is_closed:
        return ShopError("order_closed", _("Its status is: %s.") % order.get_status_display())
    if to_ship(order):
        try:
            deliveries.require_paid(order)
        except ShopError as refusal:
            return refusal
        message = _("It waits for goods on backorder. Ship what is there from its own page.")
        return ShopError("on_backorder", message)
    return ShopError("nothing_to_ship", _("Nothing is left to ship on this order."))
