"""What each of tau2's tools does or refuses, worked out on plain data and in cents.

Two of tau2's faults are left out. It gives all the items of one swap the last one's price, and a
cancellation after a change of payment method refunds the earlier refund too.
"""

from collections import Counter
from collections.abc import Callable
from inspect import signature

from benchmarks.tau2.store import Address, Order, Request, Store
from benchmarks.tau2.tasks import Action

REASONS = ("no longer needed", "ordered by mistake")
#: The shop has nothing like these: its customers are signed in, and its model can add up.
UNMATCHED = ("find_user_id_by_email", "find_user_id_by_name_zip", "calculate")


class Refused(Exception):
    """tau2 would refuse the action, and change nothing."""


class Unknown(Exception):
    """tau2 has no such tool, or the tool does not take those arguments."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


class Rules:
    """Changes `store` as one customer's conversation goes on. Each public method is a tool."""

    def __init__(self, store: Store, customer: str) -> None:
        self._store, self._customer = store, customer
        self._swapped: set[str] = set()

    def __call__(self, action: Action) -> None:
        tool: Callable[..., None] | None = getattr(self, action.name, None)
        if tool is None or action.name.startswith("_"):
            raise Unknown("tau2 has no such tool")
        try:
            signature(tool).bind(**action.arguments)
        except TypeError as error:
            raise Unknown(error) from None
        tool(**action.arguments)

    def get_order_details(self, order_id: str) -> None:
        # tau2's tool shows any order, and its policy tells the agent not to.
        require(self._order(order_id).customer == self._customer, "another customer's order")

    def get_product_details(self, product_id: str) -> None:
        products = {item.product for item in self._store.items.values()}
        require(product_id in products, "no such product")

    def get_item_details(self, item_id: str) -> None:
        require(item_id in self._store.items, "no such item")

    def get_user_details(self, user_id: str) -> None:
        require(user_id == self._customer, "another customer's details")

    def list_all_product_types(self) -> None:
        pass

    def transfer_to_human_agents(self, summary: str) -> None:
        self._store.handoffs.setdefault(self._customer, summary.strip())

    def modify_user_address(self, user_id: str, **address: str) -> None:
        require(user_id in self._store.customers, "no such customer")
        self._store.customers[user_id].address = _address(address)

    def modify_pending_order_address(self, order_id: str, **address: str) -> None:
        self._order(order_id, "pending").address = _address(address)

    def cancel_pending_order(self, order_id: str, reason: str) -> None:
        order = self._unswapped(order_id)
        require(reason in REASONS, "not one of the two reasons")
        for method, held in (order.paid - order.refunded).items():
            self._move(order, method, -held)
        order.status, order.cancel_reason = "cancelled", reason

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> None:
        order = self._unswapped(order_id)
        rise = self._rise(order, item_ids, new_item_ids)
        pairs = list(zip(item_ids, new_item_ids, strict=True))
        require(all(old != new for old, new in pairs), "an item is swapped for itself")
        self._can_pay(order, payment_method_id, rise)
        self._move(order, payment_method_id, rise)
        for old in item_ids:
            order.items.remove(next(unit for unit in order.items if unit[0] == old))
        order.items = sorted(
            order.items + [(new, self._store.items[new].price) for _, new in pairs]
        )
        self._swapped.add(order_id)

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> None:
        order = self._unswapped(order_id)
        require(len(order.paid) == 1, "the payment method was changed before")
        ((first, amount),) = order.paid.items()
        require(payment_method_id != first, "the same payment method")
        self._can_pay(order, payment_method_id, amount)
        self._move(order, payment_method_id, amount)
        self._move(order, first, -amount)

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> None:
        order = self._untouched(order_id)
        allowed = (next(iter(order.paid)), self._store.customers[order.customer].gift_card)
        require(payment_method_id in allowed, "neither the original method nor the gift card")
        units: list[tuple[str, str | None]] = [(item, None) for item in sorted(item_ids)]
        order.requests.append(Request("return", units, payment_method_id, _worth(order, item_ids)))

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> None:
        order = self._untouched(order_id)
        rise = self._rise(order, item_ids, new_item_ids)
        self._can_pay(order, payment_method_id, rise)
        units: list[tuple[str, str | None]] = sorted(zip(item_ids, new_item_ids, strict=True))
        order.requests.append(Request("exchange", units, payment_method_id, -rise))

    def _order(self, order_id: str, status: str | None = None) -> Order:
        require(order_id in self._store.orders, "no such order")
        order = self._store.orders[order_id]
        require(status in (None, order.status), f"the order is {order.status}")
        return order

    def _unswapped(self, order_id: str) -> Order:
        require(order_id not in self._swapped, "items were swapped before")
        return self._order(order_id, "pending")

    def _untouched(self, order_id: str) -> Order:
        order = self._order(order_id, "delivered")
        require(not order.requests, "a return or exchange was requested before")
        return order

    def _rise(self, order: Order, old_ids: list[str], new_ids: list[str]) -> int:
        """How much more the new items cost than the old."""
        items, worth = self._store.items, _worth(order, old_ids)
        require(len(old_ids) == len(new_ids), "the two lists differ in length")
        for old, new in zip(old_ids, new_ids, strict=True):
            require(new in items and items[new].product == items[old].product, "another product")
            require(items[new].available, "an item is not available")
        return sum(items[new].price for new in new_ids) - worth

    def _can_pay(self, order: Order, method: str, amount: int) -> None:
        customer = self._store.customers[order.customer]
        if method == customer.gift_card:
            require(amount <= customer.balance, "the gift card holds too little")
        else:
            require(method in customer.methods, "no such payment method")

    def _move(self, order: Order, method: str, amount: int) -> None:
        """Charge a method or, below zero, refund to it."""
        (order.paid if amount > 0 else order.refunded).update({method: abs(amount)})
        customer = self._store.customers[order.customer]
        if method == customer.gift_card:
            customer.balance -= amount


def _worth(order: Order, item_ids: list[str]) -> int:
    bought = Counter(item for item, _price in order.items)
    require(Counter(item_ids) <= bought, "the order does not have those items")
    return sum(dict(order.items)[item] for item in item_ids)


def _address(given: dict[str, str]) -> Address:
    if given.keys() != set(Address._fields):
        raise Unknown(f"an address has {', '.join(Address._fields)}")
    return Address.of(given)
