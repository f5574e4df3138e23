"""Whether an order still is as its packing slip and its label say."""

from collections import Counter
from collections.abc import Iterable

from django.utils.translation import gettext as _

from shop.core import preview_etag
from shop.core.errors import ShopError
from shop.orders.models import Order, OrderLine

SLIP, LABEL = "slip", "label"


def contents(order: Order, lines: Iterable[OrderLine]) -> str:
    """A digest of what is still to go, where to, and how."""
    units: Counter[int] = Counter()
    for line in lines:
        if line.to_ship:
            units[line.variant_id or 0] += line.to_ship
    terms = [sorted(units.items()), order.postal(), order.shipping_name, order.pickup]
    return preview_etag.fingerprint(terms)


def record(order: Order, paper: str) -> None:
    """It has just been made. The caller saves the order."""
    lines = list(order.lines.all())
    order.papers[paper] = _digest(order, lines)
    review(order, lines)


def review(order: Order, lines: list[OrderLine]) -> None:
    order.needs_repacking = bool(_outdated(order, lines))


def require_current(order: Order, lines: list[OrderLine]) -> None:
    if outdated := _outdated(order, lines):
        slip = _("It has changed since its packing slip was printed. Print it again, and repack.")
        label = _("It has changed since it was exported for a label. Make a new label.")
        steps = [text for paper, text in ((SLIP, slip), (LABEL, label)) if paper in outdated]
        raise ShopError("needs_repacking", " ".join(steps))


def _outdated(order: Order, lines: list[OrderLine]) -> list[str]:
    if not (order.papers and any(line.to_ship for line in lines)):
        return []
    now = _digest(order, lines)
    return [paper for paper, then in order.papers.items() if then != now]


def _digest(order: Order, lines: list[OrderLine]) -> str:
    """With the amount to collect, which both papers name."""
    return preview_etag.fingerprint([contents(order, lines), order.cash_to_collect])
