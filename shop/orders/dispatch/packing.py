"""What to fetch from the shelves, and what goes into each box."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db import transaction

from shop.orders import papers
from shop.orders.dispatch import batches
from shop.orders.dispatch.batches import Batch
from shop.orders.models import Order
from shop.sales.models import Variant


@dataclass
class Pick:
    variant: int
    sku: str
    name: str
    options: str
    #: How many go to each order.
    by_order: Counter[int] = field(default_factory=Counter)

    @property
    def quantity(self) -> int:
        return self.by_order.total()

    @property
    def shares(self) -> list[dict[str, int]]:
        return [{"order": pk, "quantity": count} for pk, count in self.by_order.items()]


def picking_list(orders: Iterable[Order]) -> list[Pick]:
    """A row for each variant, in the order of the SKUs that they have on the shelves now."""
    picks: dict[int, Pick] = {}
    for order in orders:
        for line, count in batches.to_ship(order).items():
            pk = line.variant_id or 0
            pick = picks.setdefault(pk, Pick(pk, line.sku, line.name, line.options))
            pick.by_order[order.pk] += count
    for pk, sku in Variant.objects.filter(pk__in=picks).values_list("pk", "sku"):
        picks[pk].sku = sku
    return sorted(picks.values(), key=lambda x: (not x.sku, x.sku.casefold(), x.name, x.options))


@transaction.atomic
def slips(ids: Collection[int]) -> Batch:
    """The orders to print slips of. From now on, a change to one of them holds it back."""
    batch = batches.gather(ids, lock=True)
    batches.record(batch.orders, papers.SLIP)
    return batch
