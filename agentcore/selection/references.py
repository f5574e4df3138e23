"""Which of a tool's arguments stand for things that exist, and what kind of thing each is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from agentcore.schemas import Schema, alternatives, types_of
from agentcore.selection.terms import name_terms, search_terms
from agentcore.tool import Tool

ID_WORDS = frozenset(search_terms("id uuid gid guid pk"))
_LINK_WORDS = ID_WORDS | frozenset(search_terms("uri urn slug sku"))
KEY_WORDS = _LINK_WORDS | frozenset(search_terms("key code"))
_TYPE_WORDS = frozenset(search_terms("type kind object"))
_SPEAKS_OF_IDS = re.compile(r"\b(g?ids?|uuids?|uris?|identifiers?)\b", re.I)
_DEPTH, _GIST = 3, 200
_OF_A_QUANTITY = frozenset({"minimum", "maximum", "default", "enum"})

Nouns = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    path: tuple[str, ...]
    """The names that lead to it, through any lists."""
    nouns: frozenset[str]
    """The stems of what the API calls this kind of thing. Empty unless it is plainly an id."""
    clues: tuple[Nouns, ...]
    """What it may stand for, the surest first: by its name, its place, its description."""
    is_required: bool
    named: tuple[str, ...]
    """Words of its hint and description, which may name the tool that supplies it."""
    collection: str
    """The route that leads up to it, if it stands in the path."""


_references: WeakKeyDictionary[Tool, list[Reference]] = WeakKeyDictionary()


def references(tool: Tool) -> list[Reference]:
    """The arguments that may be ids. One that nothing supplies is likely a plain value."""
    if tool not in _references:
        _references[tool] = list(_within(tool, tool.schema, ()))
    return _references[tool]


def kinds_in(shape: Schema, defs: Mapping[str, Schema]) -> Nouns:
    """The kinds of thing that an object's `type`, or a field like it, may name."""
    return tuple(
        noun
        for name, field in shape.get("properties", {}).items()
        if names_a_kind(name)
        for each in opened(field, defs)
        for value in each.get("enum", ())[:30]
        for noun in name_terms(str(value))[-1:]
    )


def names_a_kind(field: str) -> bool:
    return not _TYPE_WORDS.isdisjoint(name_terms(field)[-1:])


def opened(schema: Schema, defs: Mapping[str, Schema]) -> list[Schema]:
    """The shapes that a value takes or, if it is a list, that its items take."""
    shapes = alternatives(schema, defs)
    return [inner for shape in shapes for inner in alternatives(shape.get("items", shape), defs)]


def route(path: str) -> str:
    return re.sub(r"\{[^}]*\}", "{}", path).rstrip("/")


def _within(tool: Tool, schema: Schema, path: tuple[str, ...]) -> Iterator[Reference]:
    defs = tool.schema.get("$defs", {})
    for shape in opened(schema, defs) if len(path) < _DEPTH else ():
        for name, field in shape.get("properties", {}).items():
            shapes = opened(field, defs)
            if any("properties" in each for each in shapes):
                yield from _within(tool, field, (*path, name))
            elif not any("enum" in each or "boolean" in types_of(each) for each in shapes):
                yield from _reference(tool, (*path, name), shapes, shape)


def _reference(
    tool: Tool, path: tuple[str, ...], shapes: list[Schema], owner: Schema
) -> Iterator[Reference]:
    terms, address = name_terms(path[-1]), tool.operation.path if tool.operation else ""
    description = owner["properties"][path[-1]].get("description", "")
    own = tuple(term for term in terms if term not in KEY_WORDS)[-1:]
    above = name_terms(" ".join(path[:-1]))[-1:]
    hinted = tool.hints.get("choices", {}).get(path[0]) if len(path) == 1 else None
    before, in_path, _ = address.partition(f"{{{'.'.join(path)}}}")
    is_required = path[0] in tool.schema.get("required", ())
    is_key = not _LINK_WORDS.isdisjoint(terms) or (is_required and not KEY_WORDS.isdisjoint(terms))

    nouns: Nouns = ()
    if in_path:
        nouns = own + name_terms(route(before))[-1:]
    elif hinted or not ID_WORDS.isdisjoint(terms[-1:]):
        nouns = own or above
    elif any(map(_is_foreign_key, shapes)):
        nouns = own

    clues = [nouns or (own if is_key or len(terms) == 1 else ())]
    if not in_path and (is_key or _SPEAKS_OF_IDS.search(description[:_GIST])):
        # A bare `id` or `uris` is of the kind that the `type` beside it, or its place, says.
        beside = () if own else kinds_in(owner, tool.schema.get("$defs", {}))
        place = () if own else above or name_terms(route(address) or tool.name)[::-1]
        clues += [own, beside, place[:1], name_terms(description[:_GIST]), place]
    if any(clues):
        said = re.findall(r"\w+_\w+", description) if nouns else ()
        yield Reference(
            path,
            frozenset(nouns),
            tuple(dict.fromkeys(filter(None, clues))),
            is_required,
            (hinted,) if hinted else tuple(said),
            route(before) if in_path else "",
        )


def _is_foreign_key(shape: Schema) -> bool:
    """Django REST framework names one for its model, and gives it no bounds."""
    is_number = "integer" in types_of(shape) and _OF_A_QUANTITY.isdisjoint(shape)
    return is_number or shape.get("format") == "uuid"
