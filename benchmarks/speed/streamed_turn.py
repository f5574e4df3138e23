"""The turn that every agent library is given: 20 tools, one call, and then 100 chunks of text."""

from typing import Any

QUESTION = "Which lamps do you have?"
RESULT = {"results": [{"id": n, "name": f"Lamp {n}", "price": "24.00"} for n in range(5)]}
WORDS = 100
#: The part of a turn that passes before a model that takes its time has asked for its tool.
FIRST_REPLY = 1 / 4
ANSWER = "".join(f"word{n} " for n in range(WORDS))

_THINGS = ["products", "orders", "reviews", "coupons", "returns"]
_VERBS = ["search", "count", "export", "archive"]
_TEXTS = ["q", "category", "status", "customer", "sort"]
_NUMBERS = ["page", "limit"]


def _tool(verb: str, things: str) -> dict[str, Any]:
    kinds = dict.fromkeys(_TEXTS, "string") | dict.fromkeys(_NUMBERS, "integer")
    properties = {
        name: {
            "type": kind,
            "description": f"The {name} that the {things} are chosen by. Leave it out to take all.",
        }
        for name, kind in kinds.items()
    }
    return {
        "name": f"{verb}_{things}",
        "description": f"{verb.title()} the shop's {things} that match all of the given filters.",
        "schema": {"type": "object", "properties": properties, "required": ["q"]},
    }


TOOLS = [_tool(verb, things) for things in _THINGS for verb in _VERBS]
