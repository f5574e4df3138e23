"""A store in tau2's terms, with money in cents. Both end states are one, so that they compare."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pycountry


class Address(NamedTuple):
    address1: str
    address2: str
    city: str
    state: str
    zip: str
    country: str

    @classmethod
    def of(cls, given: Mapping[str, str]) -> "Address":
        *lines, country = (given[name].strip() for name in cls._fields)
        return cls._make([*lines, _country_code(country)])


@dataclass
class Item:
    """A variant of a product."""

    product: str
    name: str
    options: dict[str, str]
    price: int
    available: bool


@dataclass
class Customer:
    name: str
    email: str
    address: Address
    #: Cards and PayPal accounts: what each is called, by its id.
    methods: dict[str, str]
    gift_card: str | None
    balance: int


@dataclass
class Request:
    """A return or an exchange that is waiting for its items."""

    kind: str
    #: Each unit, with what is to be sent in its place.
    items: list[tuple[str, str | None]]
    method: str | None
    #: Below zero, the customer is to pay.
    refund: int


@dataclass
class Order:
    customer: str
    status: str
    address: Address
    #: Each unit with its price, sorted.
    items: list[tuple[str, int]]
    #: By payment method, in the order of first use.
    paid: Counter[str] = field(default_factory=Counter)
    refunded: Counter[str] = field(default_factory=Counter)
    cancel_reason: str = ""
    requests: list[Request] = field(default_factory=list)
    tracking: str = ""


@dataclass
class Store:
    items: dict[str, Item]
    customers: dict[str, Customer]
    orders: dict[str, Order]
    #: The summary that staff were given, by customer.
    handoffs: dict[str, str] = field(default_factory=dict)


def read(path: Path) -> Store:
    """The store in a `db.json`."""
    db = json.loads(path.read_bytes(), parse_float=Decimal)
    items = {
        item_id: Item(
            product_id, product["name"], row["options"], _cents(row["price"]), row["available"]
        )
        for product_id, product in db["products"].items()
        for item_id, row in product["variants"].items()
    }
    return Store(
        items,
        {key: _customer(row) for key, row in db["users"].items()},
        {key: _order(row) for key, row in db["orders"].items()},
    )


def differences(expected: Store, found: Store) -> Iterator[str]:
    """A line for each fact, anywhere in the store, that is not as expected."""
    for table in fields(Store):
        ours, theirs = getattr(expected, table.name), getattr(found, table.name)
        for key in sorted(ours.keys() | theirs.keys()):
            yield from _differ(f"{table.name} {key}", ours.get(key), theirs.get(key))


def _differ(where: str, expected: object, found: object) -> Iterator[str]:
    if expected == found:
        return
    if isinstance(expected, Item | Customer | Order) and found:
        for name, value in vars(expected).items():
            yield from _differ(f"{where} {name}", value, getattr(found, name))
    else:
        yield f"{where}: expected {expected!r}, found {found!r}"


def _customer(row: Mapping[str, Any]) -> Customer:
    methods = row["payment_methods"]
    gift_card = next((key for key in methods if methods[key]["source"] == "gift_card"), None)
    return Customer(
        name="{first_name} {last_name}".format(**row["name"]),
        email=row["email"].lower(),
        address=Address.of(row["address"]),
        methods={key: _label(method) for key, method in methods.items() if key != gift_card},
        gift_card=gift_card,
        balance=_cents(methods[gift_card]["balance"]) if gift_card else 0,
    )


def _label(method: Mapping[str, str]) -> str:
    return f"{method['brand'].title()} {method['last_four']}" if "brand" in method else "PayPal"


def _order(row: Mapping[str, Any]) -> Order:
    items = sorted((item["item_id"], _cents(item["price"])) for item in row["items"])
    order = Order(row["user_id"], row["status"], Address.of(row["address"]), items)
    for entry in row["payment_history"]:
        side = order.paid if entry["transaction_type"] == "payment" else order.refunded
        side[entry["payment_method_id"]] += _cents(entry["amount"])
    if order.status != "cancelled":  # tau2 gives those a parcel too, though none was sent
        order.tracking = " ".join(id for each in row["fulfillments"] for id in each["tracking_id"])
    return order


def _cents(amount: Decimal | int) -> int:
    return round(amount * 100)


@cache
def _country_code(name: str) -> str:
    try:
        return str(pycountry.countries.lookup(name).alpha_2)
    except LookupError:
        return name
