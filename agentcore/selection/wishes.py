"""The tools that a message calls for, by the index's ranking and the host's lead together."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agentcore.lead import Lead
from agentcore.selection.references import references, suppliers
from agentcore.selection.toolbox import Toolbox
from agentcore.tool import Effect, Tool

CLOSE, NEAR = 0.85, 0.7
"""Shares of the best score: of a match that may be needed, and of one that is worth its room."""
FEW = 4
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

    def at_first(self, is_sure: bool) -> list[Tool]:
        if is_sure:
            # A router can be sure and wrong, and then the index's best save a request.
            return _unpinned([*self.needed, *self.near[:FEW], *self.rest[:FEW]])
        return _unpinned([*self.needed, *self.near, *self.related, *self.rest])

    def later(self) -> list[Tool]:
        return _unpinned([*self.near[:FEW], *self.common, *self.related])


async def wishes_in(
    toolbox: Toolbox, text: str, ranked: Sequence[tuple[Tool, float]], lead: Lead
) -> Wishes:
    needed, possible = (
        [toolbox[name] for name in names if name in toolbox]
        for names in (lead.likely, lead.possible)
    )
    if not lead.is_sure:
        close = (tool for tool, score in ranked if score >= CLOSE)
        needed += [tool for tool in close if tool in possible or not possible]
        needed += await _for_each_sentence(toolbox, text)
    read = [tool for tool in toolbox if lead.read and tool.name == lead.read[0].name]
    near = [*read, *possible, *(tool for tool, score in ranked if score >= NEAR)]
    groups = {tool.group for tool in needed if tool.effect is not Effect.READ} - {""}
    everything = await toolbox.asearch(text, len(toolbox)) if groups else []
    return Wishes(
        _unpinned(_with_suppliers(toolbox, needed)),
        _unpinned(_with_suppliers(toolbox, near, required_only=True)),
        _unpinned(tool for tool in everything if tool.group in groups),
        _unpinned(tool for tool in toolbox if tool.hints.get("common")),
        _unpinned(tool for tool, _ in ranked),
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
                yield from suppliers(toolbox, reference)[:1]


def _unpinned(tools: Iterable[Tool]) -> list[Tool]:
    return [tool for tool in dict.fromkeys(tools) if tool.listed and not tool.pinned]
