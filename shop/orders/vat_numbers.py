"""The VAT numbers that customers have given, and that staff have yet to accept."""

from dataclasses import dataclass
from typing import Any

from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from shop.accounts.models import Address
from shop.core.models import Shop
from shop.orders.models import Order
from shop.pricing.models import TaxExemption
from shop.pricing.tax import territories

MOST = 100
#: A billing address is kept only on its order. So many of the latest are looked at.
RECENT_ORDERS = 5000


@dataclass(frozen=True)
class Waiting:
    customer: int
    email: str
    company: str
    vat_number: str


def waiting() -> list[Waiting]:
    """Those of other member states, from orders and address books, the newest first."""
    latest = Order.objects.values_list("pk", flat=True).first() or 0
    billed = {
        key: Coalesce(Cast(KT(f"billing_address__{name}"), CharField()), name)
        for key, name in (("firm", "company"), ("number", "vat_number"))
    }
    orders: QuerySet[Any] = Order.objects.filter(pk__gt=latest - RECENT_ORDERS)
    books: QuerySet[Any] = Address.objects.annotate(firm=F("company"), number=F("vat_number"))
    home = str(Shop.current().country)
    abroad = Q()
    for prefix in territories.vat_prefixes(besides=home):
        abroad |= Q(number__startswith=prefix)
    found = {
        (each.customer, each.vat_number): each
        for rows, owner in ((orders.annotate(**billed), "customer"), (books, "user"))
        for each in _unaccepted(rows.exclude(number="").filter(abroad), owner)
    }
    return list(found.values())[:MOST]


def _unaccepted(rows: QuerySet[Any], owner: str) -> list[Waiting]:
    held = TaxExemption.objects.filter(customer=OuterRef(owner), vat_number=OuterRef("number"))
    rows = rows.filter(~Exists(held), **{f"{owner}__is_active": True}).order_by("-pk")
    columns = owner, f"{owner}__email", "firm", "number"
    return [Waiting(*row) for row in rows.values_list(*columns)[: 10 * MOST]]
