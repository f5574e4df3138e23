"""The tools that a message calls for, by the index's ranking and the host's lead together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from agentcore.lead import Lead
from agentcore.selection.references import references
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Effect, Tool

CLOSE, NEAR = 0.85, 0.7
"""Shares of the best score: of a match that may be needed, and of one that is worth its room."""
POSSIBLE = 0.02
FEW = 4
SHORT = 8
"""Words."""
_SENTENCE = re.compile(r"[^.?!;\n]{20,}")
_SENTENCES = 6


@dataclass(frozen=True, slots=True)
class Wishes:
    """Each list has the best first, and no pinned tool."""

    needed: list[Tool]
    near: list[Tool]
    related: list[Tool]
    """In the group of a write that is needed. Which of those fits often shows only in a result."""
    common: list[Tool]
    rest: list[Tool]
    """The host's guesses and the index's, by turns."""
    is_clear: bool
    """The host is sure, and the index has no close rival. A router alone can be sure and wrong."""

    def at_first(self) -> list[Tool]:
        if self.is_clear:
            return _unpinned([*self.needed, *self.near[:FEW], *self.rest[:FEW]])
        return _unpinned([*self.needed, *self.rest, *self.near, *self.related])

    def later(self) -> list[Tool]:
        return _unpinned([*self.near[:FEW], *self.common, *self.related])


async def wishes_in(
    toolbox: Toolbox, text: str, ranked: Sequence[tuple[Tool, float]], lead: Lead
) -> Wishes:
    needed = [toolbox[name] for name in lead.likely if name in toolbox]
    guesses = {toolbox[name]: chance for name, chance in lead.chances.items() if name in toolbox}
    possible = [tool for tool, chance in guesses.items() if chance >= POSSIBLE]
    if not lead.is_sure:
        close = (tool for tool, score in ranked if score >= CLOSE)
        needed += [tool for tool in close if tool in possible or not possible]
        needed += await _for_each_sentence(toolbox, text)
    read = [tool for tool in toolbox if lead.read and tool.name == lead.read[0].name]
    near = [*read, *possible, *(tool for tool, score in ranked if score >= NEAR)]
    groups = {tool.group for tool in needed if tool.effect is not Effect.READ} - {""}
    everything = await toolbox.asearch(text, len(toolbox)) if groups else []
    by_turns = chain.from_iterable(zip_longest((tool for tool, _ in ranked), guesses))
    wanted = set(_with_suppliers(toolbox, [*needed[:1], *read]))
    rivals = [t for t, score in ranked if score >= CLOSE and t not in wanted and not t.pinned]
    # The index knows nothing of the site's data, so it matches "any mugs?" to some tool or other.
    is_search = any(tool.pinned and tool.text for tool in read) and len(text.split()) <= SHORT
    return Wishes(
        _unpinned(_with_suppliers(toolbox, needed)),
        _unpinned(_with_suppliers(toolbox, near, required_only=True)),
        _unpinned(tool for tool in everything if tool.group in groups),
        _unpinned(tool for tool in toolbox if tool.hints.get("common")),
        _unpinned(_with_suppliers(toolbox, filter(None, by_turns), required_only=True)),
        lead.is_sure and (is_search or not (wanted and rivals)),
    )


async def _for_each_sentence(toolbox: Toolbox, text: str) -> list[Tool]:
    """A long message asks for several things, and in one ranking the loudest drowns the rest."""
    sentences = _SENTENCE.findall(text)[:_SENTENCES]
    if len(sentences) < 2:
        return []
    return [tool for each in sentences for tool in await toolbox.asearch(each, 1)]


def _with_suppliers(
    toolbox: Toolbox, tools: Iterable[Tool], *, required_only: bool = False
) -> Iterator[Tool]:
    for tool in tools:
        yield tool
        for reference in references(tool):
            if reference.is_required or not (required_only or tool.effect is Effect.READ):
                yield from toolbox.suppliers(reference)[:1]


def _unpinned(tools: Iterable[Tool]) -> list[Tool]:
    return [tool for tool in dict.fromkeys(tools) if tool.listed and not tool.pinned]
