"""The arguments that words give outright: an option, a date, a code, an amount."""

import re
from collections.abc import Collection
from datetime import date

from agentcore import names
from agentcore.routing import dates, wording
from agentcore.routing.wording import Said
from agentcore.schemas import Schema, alternatives, types_of
from agentcore.tool import Arguments, Effect, Tool

_STARTS = frozenset({"start", "since", "from", "after", "min", "gte"})
_ENDS = frozenset({"end", "until", "to", "before", "max", "lte"})
_PAGING = frozenset({"page", "limit", "offset", "page_size", "per_page", "skip"})
_NEGATIONS = frozenset({"not", "no", "never", "without", "from", "of"})
_AFTER_CODE = re.compile(r"\bcode:? +(?!\w+n't)([\w-]{3,40})", re.I)
_POSTCODE = re.compile(r"\b(?:\d{4,6}|[A-Z]\w{1,3} \d[A-Z]\w)\b")
_PLACE = re.compile(
    r".*\b(?:to|in|for) (?:the )?([^\W\d]+(?: (?!please)[^\W\d]+){0,2})", re.IGNORECASE
)
_CAPITALS = re.compile(r"\b[A-Z][A-Z\d-]{3,39}\b")


def fields(tool: Tool) -> dict[str, Schema]:
    """Each argument's schema, without its wrappers."""
    defs = tool.schema.get("$defs", {})
    return {
        name: next(iter(alternatives(field, defs)), {})
        for name, field in tool.schema.get("properties", {}).items()
        if isinstance(field, dict)
    }


def shaped(tool: Tool, said: Said, today: date) -> Arguments:
    """Those that are known by their shape."""
    found: Arguments = {}
    for name, field in fields(tool).items():
        if name != tool.text and (value := _by_shape(tool, name, field, said)) is not None:
            found[name] = [value] if "array" in types_of(field) else value
            if value != said.secret:
                said.use(wording.stems(wording.split(str(value))))
    return found | _period(tool, said, today, found)


def counted(tool: Tool, said: Said, taken: Collection[str]) -> Arguments:
    """The numbers that are left once the ids have had theirs."""
    numeric = {
        name: field
        for name, field in fields(tool).items()
        if not tool.text and name not in taken and name not in _PAGING and is_numeric(field)
    }
    found = {
        name: said.take_number_after(wording.stems(names.words(name)[-1:])) for name in numeric
    }
    required = [name for name in numeric if name in tool.schema.get("required", ())]
    # A read's filters are too many to guess among, and its words are often searched whole.
    wanted = required or ([] if tool.effect is Effect.READ else list(numeric))
    if len(wanted) == 1 and not found[wanted[0]]:
        found[wanted[0]] = said.take_number(spelled=True)
    return {
        name: int(value) if value.isdecimal() and "integer" in types_of(numeric[name]) else value
        for name, value in found.items()
        if value
    }


def is_numeric(field: Schema) -> bool:
    return field.get("format") == "decimal" or bool({"integer", "number"} & set(types_of(field)))


def _by_shape(tool: Tool, name: str, field: Schema, said: Said) -> str | None:
    last = "".join(names.words(name)[-1:])
    if "enum" in field:
        return _option(tool, field["enum"], said)
    if field.get("format") == "email":
        return _first(wording.EMAIL, said.text)
    if field.get("format") == "uri" or last in ("link", "url"):
        return _first(wording.LINK, said.text)
    if tool.effect is Effect.READ and name in ("postcode", "postal_code", "zip"):
        return _first(_POSTCODE, said.text)
    if tool.effect is Effect.READ and name == "country":
        place = _first(_PLACE, said.text)
        return place if place and set(wording.split(place)) & {*said.names.values()} else None
    if last in ("code", "codes"):
        if said.secret:
            return said.secret
        named = _first(_AFTER_CODE, said.text)
        shouted = None if said.text.isupper() else _first(_CAPITALS, said.text)
        is_name = named and wording.fold(named) in said.names.values()
        return _first(wording.CODE, said.text) or shouted or (named if is_name else None)
    return None


def _first(pattern: re.Pattern[str], text: str) -> str | None:
    return match[match.lastindex or 0] if (match := pattern.search(text)) else None


def _option(tool: Tool, options: list[object], said: Said) -> str | None:
    """The longest option that is said. A filter must stand beside the name of what it filters.

    "Delivered orders" asks for some of them, and "has my order been delivered?" does not.
    """
    words = [word.removesuffix("'s") for word in said.words]
    nouns = {word for word in names.words(tool.name) if word.endswith("s")}
    for option in sorted((each for each in options if isinstance(each, str)), key=len)[::-1]:
        wanted = names.words(option)
        for at in range(len(words)) if wanted else ():
            before, after = words[max(at - 1, 0) : at], words[at + len(wanted) :][:1]
            if words[at : at + len(wanted)] != wanted or not _NEGATIONS.isdisjoint(before):
                continue
            if tool.effect is not Effect.READ or nouns & {*before, *after} or "by" in before:
                return option
    return None


def _period(tool: Tool, said: Said, today: date, given: Arguments) -> Arguments:
    if tool.effect is not Effect.READ or not (named := dates.period(said.text, today)):
        return {}
    (first, last), words = named
    if "_".join(wording.split(words)) in given.values():
        return {}
    found = {}
    for name, field in fields(tool).items():
        if field.get("format") == "date":
            parts = names.words(name)
            if not _STARTS.isdisjoint(parts):
                found[name] = first.isoformat()
            elif not _ENDS.isdisjoint(parts) or first == last:
                found[name] = last.isoformat()
    if found:
        said.use(wording.stems(wording.split(words)))
    return found
