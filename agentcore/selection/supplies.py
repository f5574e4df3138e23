"""What sort of look-up a tool is, and so how good a source of ids."""

import re
from collections.abc import Container, Iterator

from agentcore import names
from agentcore.schemas import Schema
from agentcore.selection.references import ID_WORDS, kinds_in, route
from agentcore.selection.results import has_rows, held
from agentcore.selection.terms import name_terms, search_terms
from agentcore.tool import Effect, Tool

SEARCH, OWN, LIST, PART, MENTION = 1.0, 0.8, 0.7, 0.4, 0.2
"""How good a source is: a search, the caller's own record, a list, a part of a record, an id."""
_ASIDE = 0.8
"""The share that is left for a kind of thing that a list holds, but is not named for."""

_FINDING = frozenset(search_terms("find lookup query"))
_SEARCHING = _FINDING | frozenset(search_terms("search typeahead autocomplete"))
_LISTING = _SEARCHING | frozenset(search_terms("list all"))
_VERBS = _LISTING | frozenset(search_terms("get retrieve read fetch show"))
_TEXT_ARGUMENTS = frozenset({"q", "query", "search", "keyword", "keywords", "term", "text"})
_NAMES = frozenset(search_terms("name username login handle email"))
_OWN = frozenset({"me", "my", "mine", "myself", "self", "current", "whoami"})


def supplies(tool: Tool, returns: Schema, kinds: Container[str]) -> dict[str, float]:
    """Those of `kinds` whose ids the tool gives, each with how good a source it is."""
    found = _supplies(tool, returns, kinds) if looks_up(tool) else ()
    return dict(sorted((pair for pair in found if pair[0] in kinds), key=lambda pair: pair[1]))


def _supplies(tool: Tool, returns: Schema, kinds: Container[str]) -> Iterator[tuple[str, float]]:
    about = subject(tool)
    if lists(tool, returns):
        quality = SEARCH if searches(tool) else LIST
    elif is_own(tool):
        quality, about = OWN, about if about in kinds else "user"
    elif takes_a_name(tool):
        quality = SEARCH
    else:
        quality, about = PART, ""
    yield about, quality
    if is_search(tool):
        # One search for several kinds of thing names them in a `type` argument, or else in prose.
        last = name_terms(_route(tool).rpartition("/")[2] or tool.name)
        is_general = about not in kinds and not _SEARCHING.isdisjoint(last)
        said = name_terms(names.clip(tool.description, 240)) if is_general else ()
        for noun in (*kinds_in(tool.schema, tool.schema.get("$defs", {})), *said):
            yield noun, quality
    if about in kinds:
        quality *= _ASIDE
    for each in held(returns):
        noun = next((noun for noun in reversed(each.called) if noun in kinds), "")
        yield noun, quality if each.is_main else PART if each.is_whole else MENTION


def looks_up(tool: Tool) -> bool:
    """Some APIs list things by POST or PATCH, to have a body."""
    if tool.effect is Effect.READ:
        return True
    return bool(tool.operation) and _says_list(tool) and lists(tool, tool.load_returns() or {})


def lists(tool: Tool, returns: Schema) -> bool:
    operation = tool.operation
    if _route(tool).endswith("}") or (operation and operation.method == "DELETE"):
        return False
    # The name alone misleads: `listCreate` makes a list, and `findMyUser` gives one record.
    if tool.effect is not Effect.READ:
        return _says_list(tool) and (not returns or has_rows(returns))
    if is_own(tool) and returns:
        return has_rows(returns)
    is_known = _says_list(tool) or searches(tool)
    return is_known or (has_rows(returns) if returns else operation is not None)


def _says_list(tool: Tool) -> bool:
    return not _LISTING.isdisjoint(name_terms(tool.name) + name_terms(tool.description[:40])[:1])


def searches(tool: Tool) -> bool:
    """Whether it takes words, if only as a filter."""
    takes_words = not _TEXT_ARGUMENTS.isdisjoint(tool.schema.get("properties", ()))
    return bool(tool.text) or takes_words or is_search(tool)


def is_search(tool: Tool) -> bool:
    """Whether it is named as one, and is no mere `findByIds`."""
    required = tool.schema.get("required", ())
    by_id = bool(required) and all(ID_WORDS.intersection(name_terms(each)) for each in required)
    said = _SEARCHING.intersection(name_terms(f"{tool.name} {_route(tool)}"))
    return bool(said - _FINDING if by_id else said)


def is_own(tool: Tool) -> bool:
    """Whether it reads the caller's own record, or the caller's own things."""
    said = names.words(f"{tool.name} {_route(tool)}")
    return not _OWN.isdisjoint(said) and not tool.schema.get("required")


def takes_a_name(tool: Tool) -> bool:
    """Whether all that it needs is something that people know, such as a username."""
    required = tool.schema.get("required", ())
    return len(required) == 1 and not _NAMES.isdisjoint(name_terms(required[0])[-1:])


def subject(tool: Tool) -> str:
    """What a tool is about: the last noun of its path, below any parent, or of its name."""
    text = _route(tool).removesuffix("/{}").rpartition("{}")[2] or tool.name
    text = re.split(r"[_/-]by(?:[_/-]|$)|By[A-Z]", text)[0]
    # In a path, `shows` is a noun.
    nouns = [term for term in name_terms(text) if term not in _VERBS or f"{term}s" in text.lower()]
    return nouns[-1] if nouns else ""


def _route(tool: Tool) -> str:
    return route(tool.operation.path) if tool.operation else ""
