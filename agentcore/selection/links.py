"""Which tools supply the ids that other tools need.

People name things, and tools want ids. A request for "reviews of Titanic" never mentions the
search that turns the name into an id, but the schemas show the link.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from agentcore.schemas import Schema
from agentcore.selection import supplies
from agentcore.selection.references import Reference, references, route
from agentcore.selection.results import held, schema_of
from agentcore.tool import Effect, Tool

Suppliers = dict[int, float]
"""Rows of tools, each with how good a source of one id it is."""

# `python -m benchmarks.selection` measures a change to these.
MATCH = 0.5
"""What a supplier's own score counts for, beside how good a source it is."""
SECOND, OPTIONAL = 0.1, 0.15
"""How far behind its dependant comes a second supplier, and that of an id that may be left out."""
_COLLECTION, _NAMESAKE = 1.05, 0.7
_FOLLOWED, _DEPTH, _KINDS = 24, 2, 3


class Links:
    """Tools are known here by their rows in `tools`."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._rows = {tool: row for row, tool in enumerate(tools)}
        self._named = {tool.name: row for tool, row in self._rows.items()}
        returns = [tool.load_returns() or {} for tool in tools]
        listing = [t for t, each in zip(tools, returns, strict=True) if supplies.lists(t, each)]
        self._kinds = {
            *(noun for tool in tools for each in references(tool) for noun in each.nouns),
            *(supplies.subject(tool) for tool in listing if not supplies.is_search(tool)),
        } - {""}
        self._by_noun: dict[str, Suppliers] = {}
        for row, tool in enumerate(tools):
            for noun, quality in self._supplied(tool, returns[row]).items():
                self._by_noun.setdefault(noun, {})[row] = quality
        self._by_route = {
            route(tool.operation.path): self._rows[tool]
            for tool in sorted(listing, key=lambda tool: tool.effect is Effect.READ)
            if tool.operation and supplies.subject(tool) not in self._taken(tool)
        }
        self._learnt: dict[str, Suppliers] = {}
        self._own = {row for tool, row in self._rows.items() if supplies.is_own(tool)}
        self._search = {row for tool, row in self._rows.items() if supplies.is_search(tool)}

    def sources(self, reference: Reference) -> dict[Tool, float]:
        """The tools that, by their schemas, show what `reference` is plainly an id of."""
        found = _best(self._by_noun.get(noun, {}) for noun in reference.nouns)
        rows = (row for row in sorted(found) if found[row] > supplies.MENTION)
        return {self._tools[row]: found[row] for row in rows}

    def learn(self, tool: Tool, data: Any) -> None:
        """Note what kinds of thing a real result held, if the tool has no schema to say so."""
        if tool in self._rows and supplies.looks_up(tool) and not _says_what_it_holds(tool):
            for noun, quality in self._supplied(tool, schema_of(data)).items():
                # A new one each time, since another thread may be ranking.
                known = self._learnt.get(noun, {})
                self._learnt[noun] = _best([known, {self._rows[tool]: quality}])

    def spread(self, scores: Mapping[int, float], *, is_personal: bool) -> dict[int, float]:
        """The scores, best first, with each supplier raised to just behind what depends on it."""
        ranked = sorted(scores.items(), key=lambda pair: -pair[1])
        # Among equal scores, a supplier keeps to the place of its dependant.
        raised = {row: (score, -place, 0) for place, (row, score) in enumerate(ranked)}
        queue = [(row, *raised[row]) for row, _ in ranked[:_FOLLOWED]]
        for row, score, place, depth in queue:
            for supplier, behind in self._followers(row, scores, is_personal, depth < 0):
                if (new := (score - behind, place, depth - 1)) > raised[supplier]:
                    raised[supplier] = new
                    queue += [(supplier, *new)] if 1 - depth < _DEPTH else []
        return {row: raised[row][0] for row in sorted(raised, key=raised.__getitem__, reverse=True)}

    def _followers(
        self, row: int, scores: Mapping[int, float], is_personal: bool, is_supplier: bool
    ) -> Iterator[tuple[int, float]]:
        """The suppliers of each id that a tool takes, each with how far behind it belongs."""
        tool = self._tools[row]
        # What a look-up may be given is only a filter.
        only_required = is_supplier or supplies.looks_up(tool)
        for reference in references(tool):
            if only_required and not reference.is_required:
                continue
            worth = {
                supplier: quality + MATCH * scores[supplier]
                for supplier, quality in self._suppliers(reference).items()
                if supplier in scores and supplier != row
                if reference.is_required or quality > supplies.PART
            }
            best = heapq.nlargest(2, worth, key=worth.__getitem__)
            # "My playlist" is in the caller's own list, though a search is the better source.
            own = [each for each in worth if each in self._own and worth[each] >= supplies.LIST]
            for supplier in dict.fromkeys(best + own):
                behind = 0 if reference.is_required else OPTIONAL * (1 - scores[supplier])
                if supplier in own and supplier != best[0]:
                    behind += 0 if is_personal else SECOND
                elif supplier != best[0]:
                    behind += SECOND + (worth[best[0]] - worth[supplier]) / 2
                yield supplier, behind

    def _suppliers(self, reference: Reference) -> Suppliers:
        if named := [self._named[name] for name in reference.named if name in self._named]:
            return dict.fromkeys(named, supplies.SEARCH)
        found: Suppliers = {}
        for clue in reference.clues:
            nouns = [noun for noun in clue if noun in self._kinds][:_KINDS]
            known = (each.get(noun, {}) for each in (self._by_noun, self._learnt) for noun in nouns)
            found = _best([found, *known])
            if max(found.values(), default=0) > supplies.PART:
                break
        if (collection := self._by_route.get(reference.collection or "?")) is None:
            return found
        # Where the path names a collection, other lists of the same name are seldom it.
        return {
            row: quality if row in self._search or row in self._own else quality * _NAMESAKE
            for row, quality in found.items()
        } | {collection: _COLLECTION}

    def _supplied(self, tool: Tool, returns: Schema) -> dict[str, float]:
        taken = self._taken(tool)
        given = supplies.supplies(tool, returns, self._kinds)
        return {noun: quality for noun, quality in given.items() if noun not in taken}

    def _taken(self, tool: Tool) -> set[str]:
        """The kinds of thing that a tool cannot find, because it must be given their ids."""
        if supplies.takes_a_name(tool):
            return set()
        return {
            noun
            for each in references(tool)
            if each.is_required and (each.nouns or not supplies.searches(tool))
            for noun in next(filter(self._kinds.intersection, each.clues), ())
        }


def _best(several: Iterable[Suppliers]) -> Suppliers:
    best: Suppliers = {}
    for suppliers in several:
        for row, quality in suppliers.items():
            best[row] = max(quality, best.get(row, 0))
    return best


def _says_what_it_holds(tool: Tool) -> bool:
    return bool(held(tool.load_returns() or {}))
