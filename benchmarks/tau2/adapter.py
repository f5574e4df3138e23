"""tau2's actions as calls of the clerk's tools. Ids and names are translated, and nothing else.

It checks nothing. What the shop does not know, such as a wrong id, is sent for the shop to refuse.
"""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from benchmarks.chat_socket import Chat
from benchmarks.tau2.loading import POSTAL, Ids
from benchmarks.tau2.store import Address, Store
from benchmarks.tau2.tasks import Action

#: An id that no row has.
MISSING = 999_999_999
REFUSALS = ("client_error", "validation_error")


class Declined(Exception):
    """The shop refused."""


class Broken(Exception):
    """The shop failed, or did not keep to its own protocol."""


class Adapter:
    """Each public method is one of tau2's tools."""

    def __init__(self, chat: Chat, start: Store, ids: Ids, customer: str) -> None:
        self._chat, self._start, self._ids, self._customer = chat, start, ids, customer

    def __call__(self, action: Action) -> None:
        getattr(self, action.name)(**action.arguments)

    def get_order_details(self, order_id: str) -> Any:
        return self._read("orders_retrieve", id=self._order(order_id))

    def get_product_details(self, product_id: str) -> None:
        self._read("products_retrieve", id=self._ids.products.get(product_id, MISSING))

    def get_item_details(self, item_id: str) -> None:
        item = self._start.items.get(item_id)
        self.get_product_details(item.product if item else "")

    def list_all_product_types(self) -> None:
        self._read("products_list", limit=100)

    def get_user_details(self, user_id: str) -> None:
        if user_id != self._customer:
            raise Declined("A customer's tools cannot name another customer.")
        for tool in ("account_retrieve", "addresses_list", "payment_options_list", "orders_list"):
            self._read(tool)

    def transfer_to_human_agents(self, summary: str) -> None:
        self._write("handoff_create", summary=summary)

    def modify_user_address(self, user_id: str, **address: str) -> None:
        home = self._ids.addresses.get(user_id, MISSING)
        self._write("addresses_update", id=home, **_postal(address))

    def modify_pending_order_address(self, order_id: str, **address: str) -> None:
        new = _postal(address) | {"name": self._read("account_retrieve")["name"]}
        self._write("orders_change_address", id=self._order(order_id), new_address=new)

    def cancel_pending_order(self, order_id: str, reason: str) -> None:
        self._write("orders_cancel", id=self._order(order_id), reason=reason)

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> None:
        payer = self._payer(payment_method_id)
        self._write("orders_change_payment", id=self._order(order_id), **payer)

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> None:
        order = self.get_order_details(order_id)
        items = self._swaps(order, item_ids, new_item_ids)
        self._write("orders_swap", id=order["id"], items=items, **self._payer(payment_method_id))

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> None:
        order = self.get_order_details(order_id)
        items = self._swaps(order, item_ids, new_item_ids)
        payer = self._payer(payment_method_id)
        self._write("orders_exchange", id=order["id"], items=items, **payer)

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> None:
        order, payer = self.get_order_details(order_id), self._payer(payment_method_id)
        was_used = payer.get("saved_method", MISSING) == order["payments"][0]["saved_method"]
        self._write(
            "orders_return",
            id=order["id"],
            items=[{"line": self._line(order, item)} for item in item_ids],
            refund_to="original" if was_used else payer["payment"],
        )

    def _order(self, order_id: str) -> int:
        return self._ids.orders.get(order_id, MISSING)

    def _line(self, order: Mapping[str, Any], item_id: str) -> int:
        variant = self._ids.items.get(item_id)
        return next((line["id"] for line in order["lines"] if line["variant"] == variant), MISSING)

    def _swaps(self, order: Mapping[str, Any], old: list[str], new: list[str]) -> list[Any]:
        return [
            {"line": self._line(order, gone), "variant": self._ids.items.get(wanted, MISSING)}
            for gone, wanted in zip_longest(old, new, fillvalue="")
        ]

    def _payer(self, method: str) -> dict[str, Any]:
        customer = self._start.customers.get(self._customer)
        if customer and method == customer.gift_card:
            return {"payment": "deposit"}
        saved = self._ids.methods.get((self._customer, method), MISSING)
        return {"payment": "saved", "saved_method": saved}

    def _read(self, tool: str, /, **arguments: Any) -> Any:
        return _result(self._chat.call(tool, **arguments))

    def _write(self, tool: str, /, **arguments: Any) -> None:
        frames = self._chat.call(tool, **arguments)
        if "approval" not in frames.types:
            _result(frames)
            raise Broken(f"{tool} ran without approval.")
        _result(self._chat.approve(frames.one("approval")))


def _postal(address: Mapping[str, str]) -> dict[str, str]:
    return dict(zip(POSTAL, Address.of(address), strict=True))


def _result(frames: Any) -> Any:
    """What a call gave. Arguments that are wrong are answered with the tool's form."""
    for frame in frames.all("tool_result"):
        if frame["ok"]:
            return frame["data"]
        if isinstance(frame["data"], dict) and frame["data"].get("type") in REFUSALS:
            raise Declined(" ".join(error["detail"] for error in frame["data"]["errors"]))
        raise Broken(frame["data"])
    if "form" in frames.types:
        raise Declined("The arguments are not ones that the tool takes.")
    raise Broken(list(frames))
