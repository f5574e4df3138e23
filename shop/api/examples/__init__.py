"""How people ask for each operation, by its id. The router learns from these; no model gets them.

Write one example to a line, as people really type: terse, rambling, misspelt, or as a question.
Name a different product each time, since a word that recurs is taken to be part of the request.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any


def added_to(hints: Mapping[str, Any], operation: str) -> dict[str, Any]:
    """An operation's own hints, with those that the files here hold for it."""
    more = written().get(operation, {})
    examples = list(dict.fromkeys([*hints.get("examples", ()), *more.get("examples", ())]))
    return {**hints, **more} | ({"examples": examples} if examples else {})


@cache
def written() -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for file in files(__package__).iterdir():
        if file.name.endswith(".toml"):
            found |= tomllib.loads(file.read_text(encoding="utf-8"))
    for hints in found.values():
        for each in (hints, *hints.get("presets", ())):
            each["examples"] = each.get("examples", "").strip().splitlines()
    return found
