"""tau2's store as a shop: gift cards are deposits, and cards and PayPal are saved sandbox methods.

Past orders are written as rows, since a thousand checkouts would take minutes. The audit and
`observing` then show that they are right.
"""

from collections import Counter
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.utils import timezone

from benchmarks.tau2 import store as tau2
from benchmarks.tau2.tasks import STRANGER
from shop.accounts.models import Address, User
from shop.deposits import services as deposits
from shop.deposits.models import Entry
from shop.jobs.models import Job
from shop.orders import billing, documents, funds
from shop.orders.changes import Actor, changing
from shop.orders.models import Order, OrderLine, Parcel, ParcelLine
from shop.payments import gateways, sandbox
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status
from shop.pricing.destinations import destination
from shop.pricing.lines import Bill, Item
from shop.pricing.models import ShippingZone
from shop.pricing.policies import Place, Sale
from shop.pricing.services import price
from shop.refunds import cancellations
from shop.sales import index
from shop.sales.models import Product, StockMove, Variant

#: The shop's names for the parts of a `tau2.Address`.
POSTAL = ("line1", "line2", "city", "region", "postcode", "country")
STATUSES = {
    "pending": Order.Status.CONFIRMED,
    "processed": Order.Status.SHIPPED,
    "delivered": Order.Status.DELIVERED,
    "cancelled": Order.Status.CANCELLED,
}
SENT = ("processed", "delivered")
SOLD, ADJUSTMENT = StockMove.Reason.UNTRACKED, Entry.Kind.ADJUSTMENT


@dataclass
class Ids:
    """The shop's id for each of tau2's."""

    products: dict[str, int] = field(default_factory=dict)
    items: dict[str, int] = field(default_factory=dict)
    customers: dict[str, int] = field(default_factory=dict)
    #: By customer.
    addresses: dict[str, int] = field(default_factory=dict)
    #: By customer and method: two customers' methods can have the same id.
    methods: dict[tuple[str, str], int] = field(default_factory=dict)
    orders: dict[str, int] = field(default_factory=dict)


def load(store: tau2.Store) -> Ids:
    ids = Ids()
    with transaction.atomic():
        ShippingZone.objects.create(name="Everywhere").methods.create(name="Standard delivery")
        variants = _catalogue(store, ids)
        _customers(store, ids)
        for key, past in store.orders.items():
            # "#W2378156" is order 2378156, which a customer can say to a model.
            ids.orders[key] = int(key.removeprefix("#W"))
            units = Counter(past.items)
            items = [
                replace(Item.of(variants[item], quantity), unit_price=cents)
                for (item, cents), quantity in units.items()
            ]
            anywhere = destination(Sale(Place("US"), tuple(items)))
            _order(store, ids, key, price(items, [], anywhere))
    Job.objects.all().delete()
    return ids


def _catalogue(store: tau2.Store, ids: Ids) -> dict[str, Variant]:
    """tau2 counts no stock, and an item that is not available never becomes so."""
    names = {item.product: item.name for item in store.items.values()}
    products = {key: Product(handle=key, name=name) for key, name in names.items()}
    Product.objects.bulk_create(products.values())
    variants = {
        key: Variant(
            product=products[item.product],
            sku=key,
            options=[list(pair) for pair in item.options.items()],
            regular_price=item.price,
            is_active=item.available,
        )
        for key, item in store.items.items()
    }
    Variant.objects.bulk_create(variants.values())
    ids.products = {key: product.pk for key, product in products.items()}
    ids.items = {key: variant.pk for key, variant in variants.items()}
    index.refresh(list(ids.products.values()))
    return variants


def _customers(store: tau2.Store, ids: Ids) -> None:
    for key, customer in store.customers.items():
        user = User.objects.create_user(customer.email, name=customer.name)
        address = Address.objects.create(user=user, is_default=True, **_postal(customer))
        ids.customers[key], ids.addresses[key] = user.pk, address.pk
        for method, label in customer.methods.items():
            ids.methods[key, method] = sandbox.save_method(user, label).pk
        if customer.balance:
            deposits.adjust(user, customer.balance, "Gift card", by=None)
    ids.customers[STRANGER] = User.objects.create_user(f"{STRANGER}@tau2.invalid").pk


def _order(store: tau2.Store, ids: Ids, key: str, bill: Bill) -> None:
    past = store.orders[key]
    customer = store.customers[past.customer]
    order = Order(
        pk=ids.orders[key],
        customer_id=ids.customers[past.customer],
        email=customer.email,
        status=Order.Status.CONFIRMED if past.status == "cancelled" else STATUSES[past.status],
        held=bill.total,
        **_postal(customer, past.address),
    )
    billing.write_totals(order, bill)
    order.save(force_insert=True)
    lines = billing.lines_of(order, bill)
    for line in lines:
        line.shipped = line.quantity if past.status in SENT else 0
    OrderLine.objects.bulk_create(lines)
    StockMove.objects.bulk_create(
        StockMove(variant_id=line.variant_id, change=-line.quantity, order=order.pk, reason=SOLD)
        for line in lines
    )
    documents.invoice(order, lines, paid=[])
    for method, amount in past.paid.items():
        _pay(order, amount, ids.methods.get((past.customer, method)), customer.methods.get(method))
    if past.status in SENT:
        _parcel(order, lines, past)
    if past.status == "cancelled":
        with changing(order.pk, Actor.staff(None)) as change:
            cancellations.cancel(change)
        # A gift card gets the money back, and tau2's balance has it in already.
        if back := past.refunded[customer.gift_card or ""]:
            deposits.post(ids.customers[past.customer], -back, ADJUSTMENT, "Gift card")


def _pay(order: Order, amount: int, method: int | None, label: str | None) -> None:
    gateway = gateways.named(sandbox.SandboxGateway.name if method else Kind.DEPOSIT)
    payment = Payment.objects.create(
        purpose=funds.PURPOSE,
        subject=order.pk,
        customer_id=order.customer_id,
        email=order.email,
        description=str(order),
        return_path=order.get_absolute_url(),
        gateway=gateway.name,
        method_id=method,
        label=label or gateway.label,
        amount=amount,
        status=Status.SUCCEEDED,
        expires=timezone.now(),
    )
    if method is None:
        assert order.customer_id
        deposits.post(order.customer_id, amount, ADJUSTMENT, "Gift card")
        gateway.charge(payment)


def _parcel(order: Order, lines: list[OrderLine], past: tau2.Order) -> None:
    """tau2 has no dates and no return window, so what was delivered came today."""
    arrived = past.status == "delivered"
    parcel = order.parcels.create(
        tracking_number=past.tracking,
        status=Parcel.Status.DELIVERED if arrived else Parcel.Status.SHIPPED,
        delivered=timezone.now() if arrived else None,
    )
    ParcelLine.objects.bulk_create(
        ParcelLine(parcel=parcel, line=line, quantity=line.quantity) for line in lines
    )


def _postal(customer: tau2.Customer, address: tau2.Address | None = None) -> dict[str, str]:
    return dict(zip(POSTAL, address or customer.address, strict=True), name=customer.name)
