import json
import os
import subprocess
import sys
from copy import deepcopy

import pytest

from benchmarks.tau2 import store, tasks
from benchmarks.tau2.rules import Refused, Rules
from benchmarks.tau2.tasks import Action
from tests.conftest import ROOT

HOME = {
    "address1": "1 Main St",
    "address2": "Suite 2",
    "city": "Denver",
    "state": "CO",
    "zip": "80279",
    "country": "USA",
}
AWAY = HOME | {"address2": "", "city": "Boston", "state": "MA", "zip": "02108"}
#: Price and availability, by product and item.
CATALOGUE = {
    "mug": {
        "red": (10.1, True),
        "blue": (12.2, True),
        "teal": (10.1, True),
        "gold": (99, True),
        "gone": (9, False),
    },
    "hat": {"small": (20.2, True), "large": (15.15, True)},
}
PENDING, DELIVERED, SHIPPED, CANCELLED, ON_GIFT, OTHERS = (f"#W000000{n}" for n in range(1, 7))


def small_store():
    prices = {item: row[0] for items in CATALOGUE.values() for item, row in items.items()}

    def order(status, method="visa", items=("red", "red", "small", "gone"), user="ann_lee_1"):
        paid = {"amount": round(sum(map(prices.get, items)), 2), "payment_method_id": method}
        kinds = ["payment", "refund"] if status == "cancelled" else ["payment"]
        return {
            "user_id": user,
            "address": HOME,
            "status": status,
            "items": [{"item_id": item, "price": prices[item]} for item in items],
            "fulfillments": [] if status == "pending" else [{"tracking_id": ["T1"]}],
            "payment_history": [paid | {"transaction_type": kind} for kind in kinds],
        }

    def user(first, **methods):
        visa = {"source": "credit_card", "brand": "visa", "last_four": "1234"}
        return {
            "name": {"first_name": first, "last_name": "Lee"},
            "email": f"{first}@example.com",
            "address": HOME,
            "payment_methods": {"visa": visa, **methods},
        }

    def variants(items):
        return {
            item: {"options": {"kind": item}, "price": price, "available": available}
            for item, (price, available) in items.items()
        }

    return {
        "products": {key: {"name": key, "variants": variants(CATALOGUE[key])} for key in CATALOGUE},
        "users": {
            "ann_lee_1": user(
                "Ann", paypal={"source": "paypal"}, gift={"source": "gift_card", "balance": 49.4}
            ),
            "bob_lee_2": user("Bob", bobs={"source": "paypal"}),
        },
        "orders": {
            PENDING: order("pending"),
            DELIVERED: order("delivered"),
            SHIPPED: order("processed"),
            CANCELLED: order("cancelled", "gift"),
            ON_GIFT: order("pending", "gift", ["gold"]),
            OTHERS: order("pending", user="bob_lee_2"),
        },
    }


def cancel(order, reason="no longer needed"):
    return Action("cancel_pending_order", {"order_id": order, "reason": reason})


def swap(old, new, method="visa", order=PENDING, name="modify_pending_order_items"):
    items = {"item_ids": old.split(), "new_item_ids": new.split()}
    return Action(name, {"order_id": order, "payment_method_id": method, **items})


def exchange(old, new, method="visa", order=DELIVERED):
    return swap(old, new, method, order, "exchange_delivered_order_items")


def send_back(items, method="visa", order=DELIVERED):
    arguments = {"order_id": order, "item_ids": items.split(), "payment_method_id": method}
    return Action("return_delivered_order_items", arguments)


def pay_by(method, order=PENDING):
    return Action("modify_pending_order_payment", {"order_id": order, "payment_method_id": method})


def redirect(order):
    return Action("modify_pending_order_address", {"order_id": order, **AWAY})


DONE = [
    [cancel(PENDING), cancel(ON_GIFT, "ordered by mistake")],
    [swap("red small", "blue large", "paypal"), redirect(PENDING)],
    [swap("red red", "blue gold", "paypal")],
    [swap("red", "teal", "gift")],
    [swap("gone", "blue", "gift")],
    [swap("small", "large", "gift")],
    [swap("gold", "red", "paypal", ON_GIFT)],
    [pay_by("gift"), cancel(PENDING)],
    [pay_by("paypal", ON_GIFT), swap("red", "gold", "gift")],
    [pay_by("paypal"), swap("small", "large", "visa")],
    [send_back("red small red")],
    [send_back("gone", "gift")],
    [exchange("red red small", "red blue large", "paypal")],
    [exchange("red", "blue", "gift")],
    [Action("modify_user_address", {"user_id": "ann_lee_1", **AWAY, "country": "United States"})],
    [Action("transfer_to_human_agents", {"summary": "Wants a person."}), cancel(PENDING)],
    [
        Action("get_user_details", {"user_id": "ann_lee_1"}),
        Action("get_item_details", {"item_id": "gone"}),
        Action("list_all_product_types", {}),
    ],
]
REFUSED = [
    *(cancel(order) for order in (DELIVERED, SHIPPED, CANCELLED, "#W9", "W0000001")),
    *(redirect(order) for order in (DELIVERED, SHIPPED, CANCELLED)),
    *(pay_by(method) for method in ("visa", "bobs", "gift_card_0")),
    pay_by("paypal", SHIPPED),
    *(swap("red", new) for new in ("red", "gone", "large", "nothing", "blue teal")),
    swap("red small", "blue"),
    swap("red gone", "gone red"),
    swap("red red red", "blue blue blue"),
    swap("blue", "teal"),
    swap("red", "gold", "gift"),
    swap("red", "teal", "bobs"),
    swap("red", "blue", order=DELIVERED),
    *(exchange("red", new) for new in ("gone", "large", "blue teal")),
    exchange("gone", "gone"),
    exchange("red", "gold", "gift"),
    exchange("red", "blue", order=PENDING),
    exchange("small small", "large large"),
    *(send_back("red", method) for method in ("paypal", "bobs")),
    *(send_back("red", order=order) for order in (PENDING, SHIPPED, CANCELLED)),
    send_back("red red red"),
    send_back("blue"),
    Action("modify_user_address", {"user_id": "nobody", **AWAY}),
    Action("get_order_details", {"order_id": OTHERS}),
    Action("get_user_details", {"user_id": "bob_lee_2"}),
    Action("get_product_details", {"product_id": "red"}),
]


def task(id, actions, story="You are Ann Lee in 80279."):
    listed = [vars(action) for action in actions]
    return {"id": id, "user_scenario": story, "evaluation_criteria": {"actions": listed}}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "db.json").write_text(json.dumps(small_store()))
    return tmp_path


@pytest.fixture
def start(folder):
    return store.read(folder / "db.json")


def run(path, listed=None, **environment):
    if listed is not None:
        path.write_text(json.dumps(listed))
    command = [sys.executable, "-m", "benchmarks.tau2", "--replay", "--tasks", path]
    return subprocess.run(
        command,
        cwd=path.parent,
        env=os.environ | environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.slow
def test_every_fourth_published_task_passes(shared, tmp_path):
    published = shared / "data/tau2-retail"
    (tmp_path / "db.json").symlink_to(published / "db.json")
    result = run(tmp_path / "tasks.json", json.loads((published / "tasks.json").read_text())[::4])
    assert result.stdout.splitlines()[-1] == "19 of 19 passed", result.stdout + result.stderr
    assert result.returncode == 0


@pytest.mark.slow
def test_the_shop_does_and_refuses_as_tau2_and_leaves_a_live_shop_alone(folder):
    live = folder / "live"
    (folder / ".env").write_text(f"SHOP_CURRENCY=JPY\nSHOP_DATA_DIR={live}\n")
    listed = [task(f"done {n}", actions) for n, actions in enumerate(DONE)]
    listed += [task("refused", REFUSED), task("nobody", DONE[-2][:1], story="Hello.")]
    result = run(folder / "tasks.json", listed, DATABASE_URL=f"sqlite:///{live}", SHOP_DEMO="false")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith(f"\n{len(listed)} of {len(listed)} passed\n")
    assert not live.exists()


@pytest.mark.slow
def test_a_task_fails_where_the_shop_differs_from_tau2(folder):
    listed = [
        task("any reason", [cancel(ON_GIFT, "too dear")]),
        task("not hers", [cancel(PENDING), cancel(OTHERS)]),
        task("unknown", [Action("teleport", {})]),
        task("fine", []),
    ]
    result = run(folder / "tasks.json", listed)
    assert "customers ann_lee_1 balance: expected 4940, found 14840" in result.stdout
    assert f"orders {OTHERS} status: expected 'cancelled', found 'pending'" in result.stdout
    assert "teleport: not sent" in result.stdout
    assert result.stdout.endswith("\n1 of 4 passed\n")
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("listed", "words"), [(None, "No such file"), ([], "no tasks"), ({"a": 1}, "is not as tau2")]
)
def test_a_file_that_cannot_be_used_is_named(folder, listed, words):
    result = run(folder / "tasks.json", listed)
    assert result.returncode == 2
    assert words in result.stderr
    assert "tasks.json" in result.stderr


def test_the_rules_allow_and_refuse_what_these_tests_take_them_to(start):
    for actions in DONE:
        rules = Rules(deepcopy(start), "ann_lee_1")
        for action in actions:
            rules(action)
    untouched = deepcopy(start)
    for action in REFUSED:
        with pytest.raises(Refused):
            Rules(untouched, "ann_lee_1")(action)
    assert untouched == start


def test_each_item_of_a_swap_gets_its_own_price(start):
    Rules(start, "ann_lee_1")(swap("red small", "blue large", "gift"))
    order = start.orders[PENDING]
    assert order.items == [("blue", 1220), ("gone", 900), ("large", 1515), ("red", 1010)]
    assert (order.refunded, start.customers["ann_lee_1"].balance) == ({"gift": 295}, 5235)


def test_one_cent_anywhere_is_a_difference(start):
    found = deepcopy(start)
    assert not list(store.differences(start, found))
    found.orders[OTHERS].paid["visa"] += 1
    del found.items["red"]
    assert [line.partition(":")[0] for line in store.differences(start, found)] == [
        "items red",
        f"orders {OTHERS} paid",
    ]


def test_the_customer_is_the_one_whose_order_is_changed(folder, start):
    looks = Action("get_order_details", {"order_id": PENDING})
    listed = [task("1", [looks, cancel(OTHERS)]), task("2", [], "I am BOB@example.com")]
    (folder / "tasks.json").write_text(json.dumps(listed))
    assert {each.customer for each in tasks.read(folder / "tasks.json", start)} == {"bob_lee_2"}


def test_the_right_end_state_is_worked_out_without_the_shop():
    probe = "import sys, benchmarks.tau2.rules; print(*{'django', 'shop'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT).strip()
