"""A task: who the customer is, and the actions that are right for them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.tau2.store import Store

#: Stands in where a task names no customer of the store. Has an account, and nothing else.
STRANGER = "stranger"


@dataclass(frozen=True)
class Action:
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Task:
    id: str
    customer: str
    actions: list[Action]
    scenario: str = ""
    """Who the customer is and what they want, for the model that plays them."""


def read(path: Path, store: Store) -> list[Task]:
    tasks = []
    for row in json.loads(path.read_bytes()):
        if row.get("initial_state"):
            raise ValueError(f"task {row['id']} has an initial state, and retail tasks have none")
        listed = (row.get("evaluation_criteria") or {}).get("actions") or []
        actions = [Action(each["name"], each["arguments"]) for each in listed]
        story = json.dumps(row.get("user_scenario"), ensure_ascii=False).lower()
        customer = next(_customers(store, actions, story), STRANGER)
        tasks.append(Task(str(row["id"]), customer, actions, _text(row.get("user_scenario"))))
    return tasks


def _text(scenario: Any) -> str:
    if not isinstance(scenario, dict):
        return str(scenario or "")
    parts = (_text(part) for key, part in scenario.items() if key != "domain")
    return "\n".join(part for part in parts if part.strip(". "))


def _customers(store: Store, actions: list[Action], story: str) -> Iterator[str]:
    """No field of a task names its customer. These are the candidates, the surest first."""
    for action in sorted(actions, key=lambda each: each.name.startswith("get_")):
        if order := store.orders.get(action.arguments.get("order_id", "")):
            yield order.customer
        if action.arguments.get("user_id") in store.customers:
            yield action.arguments["user_id"]
    for key, customer in store.customers.items():
        named = customer.name.lower() in story and customer.address.zip in story
        if named or key in story or customer.email in story:
            yield key
