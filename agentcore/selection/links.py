"""Which tools supply the ids that other tools need.

People name things, and tools want ids. A request for "reviews of Titanic" never mentions the
search that turns the name into an id, but the schemas show the link.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from weakref import WeakKeyDictionary

from agentcore.schemas import Schema, alternatives, types_of
from agentcore.selection.terms import search_terms
from agentcore.tool import Effect, Tool

Suppliers = dict[int, float]
"""Rows of tools, each with how good a source of one id it is, from 0 to 1."""

_IDS = frozenset(search_terms("id ids uuid pk slug sku code key"))
_ID_FIELDS = frozenset({"id", "pk", "uuid", "slug", "code", "_id"})
_SEARCHING = frozenset(search_terms("search find lookup query"))
_LISTING = _SEARCHING | frozenset(search_terms("list all"))
_VERBS = _LISTING | frozenset(
    search_terms("get retrieve read fetch show create add update delete by")
)
_TEXT_ARGUMENTS = frozenset({"q", "query", "search", "keyword", "keywords", "term", "text"})

_SEARCH, _OWN_COLLECTION, _LIST, _NESTED, _MAKER = 1.0, 0.9, 0.7, 0.4, 0.3

_supplied: WeakKeyDictionary[Tool, dict[str, float]] = WeakKeyDictionary()


class Links:
    """Tools are known here by their rows in `tools`."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        by_noun: dict[str, Suppliers] = defaultdict(dict)
        by_path: dict[str, Suppliers] = defaultdict(dict)
        needs = [dict(_needs(tool)) for tool in tools]
        for row, tool in enumerate(tools):
            for noun, quality in supplied_by(tool).items():
                if noun not in needs[row]:
                    by_noun[noun][row] = quality
            if tool.operation and _lists(tool):
                by_path[_route(tool.operation.path)][row] = _OWN_COLLECTION

        @cache
        def suppliers(noun: str, path: str) -> Suppliers:
            # Where the path names a collection, other things of the same name are not it.
            if path in by_path:
                return _searches_within(tools, by_noun[noun], path) | by_path[path]
            return by_noun[noun]

        self._needs = [
            [found for need in each.items() if (found := suppliers(*need))] for each in needs
        ]
        supplying = {row for each in self._needs for found in each for row in found}
        self.searches = [
            row for row in sorted(supplying) if _lists(tools[row]) and _searches(tools[row])
        ]
        """The tools that turn words into an id that another tool needs."""
        self.details = [
            row for row, tool in enumerate(tools) if len(self._needs[row]) == 1 and _reads_one(tool)
        ]
        """The tools that turn one id into its record."""

    def suppliers_for(self, row: int, scores: Mapping[int, float], depth: int = 2) -> Iterator[int]:
        """The best supplier among `scores` of each id that a tool needs, and theirs in turn."""
        for found in self._needs[row] if depth else ():
            worth = {
                r: scores[r] + quality for r, quality in found.items() if r in scores and r != row
            }
            if worth:
                yield (best := max(worth, key=worth.__getitem__))
                yield from self.suppliers_for(best, scores, depth - 1)


def looks_up(tool: Tool) -> bool:
    return tool.effect is Effect.READ or _lists(tool)


def supplied_by(tool: Tool) -> dict[str, float]:
    """The kinds of thing whose ids a tool gives, each with how good a source it is."""
    if tool not in _supplied:
        _supplied[tool] = dict(sorted(_supplies(tool), key=lambda pair: pair[1]))
    return _supplied[tool]


def result_fields(tool: Tool) -> dict[str, list[Schema]]:
    """The fields of a result, two levels deep, each with the shapes that it or its items take."""
    schema = tool.load_returns() or {}
    defs = schema.get("$defs", {})

    def opened(node: Schema) -> list[Schema]:
        shapes = alternatives(node, defs)[:4]
        return [inner for s in shapes for inner in alternatives(s.get("items", s), defs)[:4]]

    def fields(shapes: Iterable[Schema]) -> dict[str, list[Schema]]:
        named = (pair for shape in shapes for pair in shape.get("properties", {}).items())
        return {name: opened(field) for name, field in islice(named, 100)}

    top = fields(opened(schema))
    return top | fields(shape for shapes in top.values() for shape in shapes) | top


def _searches_within(tools: Sequence[Tool], suppliers: Suppliers, path: str) -> Suppliers:
    def is_near(tool: Tool) -> bool:
        route = _route(tool.operation.path) if tool.operation else ""
        return route.startswith(path) or not _SEARCHING.isdisjoint(search_terms(route))

    return {row: q for row, q in suppliers.items() if q == _SEARCH and is_near(tools[row])}


def _needs(tool: Tool) -> Iterator[tuple[str, str]]:
    """The noun of each required id, with the path of its collection if it stands in the path."""
    fields, defs = tool.schema.get("properties", {}), tool.schema.get("$defs", {})
    in_path = []
    for placeholder in re.finditer(r"\{([^}]+)\}", tool.operation.path) if tool.operation else ():
        in_path.append(placeholder[1])
        collection = _route(placeholder.string[: placeholder.start()])
        nouns = [term for term in search_terms(placeholder[1]) if term not in _IDS]
        is_id = not _IDS.isdisjoint(search_terms(placeholder[1]))
        noun = (nouns if is_id and nouns else search_terms(collection.replace("{}", "")))[-1:]
        if noun and "enum" not in fields.get(placeholder[1], {}):
            yield noun[0], collection
    for name in tool.schema.get("required", ()):
        if name in in_path or not (parts := search_terms(name)):
            continue
        shapes = alternatives(fields.get(name, {}), defs)
        if parts[-1] in _IDS:
            yield next(iter(parts[-2::-1]), _subject(tool)), ""
        elif any("integer" in types_of(s) or s.get("format") == "uuid" for s in shapes):
            # Django REST framework names a foreign key for its model.
            yield parts[-1], ""


def _supplies(tool: Tool) -> Iterator[tuple[str, float]]:
    if _lists(tool):
        yield _subject(tool), _SEARCH if _searches(tool) else _LIST
    elif tool.operation and tool.operation.method == "POST" and "{" not in tool.operation.path:
        yield _subject(tool), _MAKER
    if tool.effect is Effect.READ:
        for name, shapes in result_fields(tool).items():
            if (parts := search_terms(name)) and any(_has_id(shape) for shape in shapes):
                yield parts[-1], _NESTED


def _lists(tool: Tool) -> bool:
    """Whether it looks things up. Some APIs do so by POST or PATCH, to have a body."""
    operation = tool.operation
    if operation and (operation.path.rstrip("/").endswith("}") or operation.method == "DELETE"):
        return False
    says_so = not _LISTING.isdisjoint(
        [*search_terms(tool.name), *search_terms(tool.description)[:1]]
    )
    if says_so or tool.effect is not Effect.READ:
        return says_so and (tool.effect is Effect.READ or operation is not None)
    returns = tool.load_returns()
    if not returns:
        return operation is not None
    shapes = alternatives(returns, returns.get("$defs", {}))
    wrapped = (
        field
        for shape in shapes
        if not _has_id(shape)
        for field in shape.get("properties", {}).values()
    )
    return any("array" in types_of(shape) for shape in (*shapes, *wrapped))


def _searches(tool: Tool) -> bool:
    takes_words = not _TEXT_ARGUMENTS.isdisjoint(tool.schema.get("properties", ()))
    return bool(tool.text) or takes_words or not _SEARCHING.isdisjoint(search_terms(tool.name))


def _reads_one(tool: Tool) -> bool:
    ends_in_id = tool.operation is None or tool.operation.path.rstrip("/").endswith("}")
    return tool.effect is Effect.READ and ends_in_id


def _has_id(shape: Schema) -> bool:
    return not _ID_FIELDS.isdisjoint(shape.get("properties", ()))


def _subject(tool: Tool) -> str:
    """What a tool is about: the last noun of its path, or of its name."""
    text = _route(tool.operation.path) if tool.operation else tool.name
    text = re.split(r"[_/-]by[_/-]|By[A-Z]", text)[0]
    terms = search_terms(text)
    # In a path, `shows` is a noun.
    nouns = [t for t in terms if t not in _VERBS or (tool.operation and f"/{t}s" in text)]
    return nouns[-1] if nouns else ""


def _route(path: str) -> str:
    return re.sub(r"\{[^}]*\}", "{}", path).rstrip("/")
