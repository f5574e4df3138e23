"""Holds a model's write to ids that it has been given, by a result, the page or the person.

Small numbers are everywhere, so it is not enough that one has appeared: it must have appeared as
the id of that kind of thing. Product 7 is no warrant for variant 7.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentcore.errors import Fault
from agentcore.history import History
from agentcore.jsontext import dumps, json_or_text
from agentcore.selection.references import ID_WORDS, Reference, references
from agentcore.selection.results import result_fields
from agentcore.selection.terms import search_terms
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Arguments, Tool

_KEYS = ID_WORDS | frozenset(search_terms("number key code slug"))
_NAMED_LOOKUPS = 2


@dataclass(frozen=True, slots=True)
class Guess:
    fault: Fault
    lookups: list[Tool]


def guesses(tool: Tool, arguments: Arguments, toolbox: Toolbox, history: History) -> list[Guess]:
    """The ids in `arguments` that the conversation has not supplied."""
    ids = {each.path: each for each in references(tool) if toolbox.suppliers(each)}
    values = list(_leaves(arguments))
    amounts = {str(value) for path, value in values if path not in ids}
    found = []
    for path, value in dict.fromkeys(values):
        if path in ids:
            wanted = _Wanted(str(value).casefold(), ids[path], _rivals(toolbox, ids[path]))
            if not wanted.is_in(history, toolbox, is_amount_too=str(value) in amounts):
                lookups = toolbox.suppliers(ids[path])[:_NAMED_LOOKUPS]
                names = " or ".join(each.name for each in lookups)
                problem = f"{dumps(value)} is a guess. Call {names}, and take the id from there."
                found.append(Guess(Fault(".".join(path), problem), lookups))
    return found


def _rivals(toolbox: Toolbox, reference: Reference) -> frozenset[str]:
    """What the other kinds of thing are called."""
    kinds = {each.nouns for tool in toolbox.listed for each in references(tool)}
    same = (nouns for nouns in kinds if nouns & reference.nouns)
    return frozenset[str]().union(*kinds).difference(*same)


@dataclass(frozen=True, slots=True)
class _Wanted:
    value: str
    reference: Reference
    rivals: frozenset[str]

    def is_in(self, history: History, toolbox: Toolbox, *, is_amount_too: bool) -> bool:
        for message in history.messages:
            if message["role"] == "user":
                said = f"{message['text']}\n{message.get('context', '')}"
                # The 2 of "add 2 mugs" is spent on the quantity.
                if self._is_in_text(said, needs_noun=is_amount_too):
                    return True
        return any(
            self._is_in_result(toolbox.get(name), name, json_or_text(content))
            for name, content in history.results()
            if self.value in content.casefold()
        )

    def _is_in_text(self, text: str, *, needs_noun: bool) -> bool:
        text, value = text.casefold(), re.escape(self.value)
        if not self.value.isdecimal():
            return bool(re.search(rf"(?<![^\W_]){value}(?![^\W_])", text))
        # Not a part of a date, a time or a price.
        for match in re.finditer(rf"(?<!\d)(?<!\d[-.:])0*{value}(?![-.:]?\d)", text):
            before = search_terms(text[max(match.start() - 40, 0) : match.start()])
            noun = next((t for t in reversed(before) if t not in _KEYS), "")
            if noun in self.reference.nouns or not (needs_noun or noun in self.rivals):
                return True
        return False

    def _is_in_result(self, tool: Tool | None, name: str, data: Any) -> bool:
        if not isinstance(data, dict | list):
            return self._is_in_text(str(data), needs_noun=False)
        for owners, is_row, key, value in _fields(data, frozenset(search_terms(name))):
            if str(value).casefold() != self.value:
                # In a link, and not in prose, which anyone may have written.
                is_link = str(value).startswith(("/", "http://", "https://"))
                if is_link and self._is_in_text(value, needs_noun=True):
                    return True
            elif not self.value.isdecimal() or self._names_one(tool, owners, is_row, key):
                return True
        return False

    def _names_one(self, tool: Tool | None, owners: frozenset[str], is_row: bool, key: str) -> bool:
        """Whether the field `key`, in a thing called any of `owners`, holds this kind of id."""
        terms, nouns = frozenset(search_terms(key)), self.reference.nouns
        if terms <= _KEYS:
            supplies = tool is not None and tool.name in self.reference.named
            return bool(owners & nouns) or (is_row and (supplies or not owners & self.rivals))
        if terms & nouns or (terms & ID_WORDS and not terms & self.rivals):
            return True
        shapes = result_fields(tool).get(key, ()) if tool else ()
        described = search_terms(" ".join(shape.get("description", "") for shape in shapes))
        return not terms & self.rivals and not nouns.isdisjoint(described)


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*path, name))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path)
    elif value not in (None, "") and not isinstance(value, bool):
        yield path, value


def _fields(
    value: Any, owners: frozenset[str], is_row: bool = True, key: str = "id"
) -> Iterator[tuple[frozenset[str], bool, str, Any]]:
    """Each value: what its object is called, whether that is what was asked for, and its key."""
    if isinstance(value, list):
        for inner in value:
            yield from _fields(inner, owners, is_row, key)
    elif isinstance(value, dict):
        # An object with no id of its own, such as a page of results, only wraps what it holds.
        wraps = is_row and ID_WORDS.isdisjoint(value)
        for name, inner in value.items():
            first = inner[0] if isinstance(inner, list) and inner else inner
            if isinstance(first, dict):
                called = frozenset(search_terms(name))
                yield from _fields(inner, called | owners if wraps else called, wraps)
            else:
                yield from _fields(inner, owners, is_row, name)
    else:
        yield owners, is_row, key, value
