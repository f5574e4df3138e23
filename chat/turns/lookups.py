"""Reads that are made for a form or an approval, so that it shows names where the API has ids."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agentcore import Arguments, Result, Tool, Toolbox, Trace
from chat.core import runtime
from chat.display import references, shapes
from chat.display.references import Choices, Known, Reference

MOST_ROWS = 200
MOST_READS = 20
"""For one argument. Further ids are shown by their numbers."""


@dataclass
class Lookups:
    tools: Toolbox
    send: Callable[[Tool, Arguments], Awaitable[Result]]
    trace: Trace

    async def names(self, tool: Tool, given: Arguments) -> Known:
        """The things that these arguments name."""
        return await self._find(tool, given, None)

    async def choices(self, tool: Tool, given: Arguments, sought: Mapping[str, str]) -> Known:
        """Those, and what else they could name. `sought` has words to narrow a list down by."""
        return await self._find(tool, given, sought)

    async def read(self, tool: Tool, arguments: Arguments) -> Result:
        with self.trace.timing("call", tool.name, effect="read", for_form=True) as span:
            return span.answer(await self.send(tool, arguments))

    async def _find(self, tool: Tool, given: Arguments, sought: Mapping[str, str] | None) -> Known:
        known = Known()
        for reference in references.of(tool, self.tools, runtime.site().toolbox):
            values = reference.values(given)
            found = Choices(reference, references.parts(reference, known.record))
            if not found.rows:
                # What a change is about stays as given, since the rest of its form depends on it.
                found.is_fixed = bool(values and reference.in_path and not shapes.reads(tool))
                if (sought is not None and not found.is_fixed) or (values and not reference.reader):
                    await self._list(found, (sought or {}).get(reference.path, ""), tool)
                unnamed = [value for value in values if value not in found.rows][:MOST_READS]
                await asyncio.gather(*(self._one(found, each, tool, given) for each in unnamed))
            if reference.in_path:
                known.record = found.rows.get(values[0]) if values else None
            known.choices[reference.path] = found
        if own := references.reader_at(tool, self.tools):
            # A thing of which there is one, such as /account/, has no id to be found by.
            result = await self.read(own, {})
            known.record = result.data if result.ok and isinstance(result.data, dict) else None
        return known

    async def _list(self, found: Choices, words: str, tool: Tool) -> None:
        if not (listing := found.reference.listing):
            return
        arguments: Arguments = {}
        most = shapes.field(listing.inputs, "limit").get("maximum")
        if search := references.search_argument(listing):
            arguments, found.sought = {search: words} if words else {}, words
        elif most and "form" not in tool.hints:
            arguments = {"limit": min(most, MOST_ROWS)}
        result = await self.read(listing, arguments)
        rows: list[Any] = (result.ok and shapes.rows(result.data)) or []
        found.rows = references.by_id(rows[:MOST_ROWS], found.reference.key)
        found.complete = len(rows) <= MOST_ROWS and not shapes.has_more(result.data)

    async def _one(self, found: Choices, value: str, tool: Tool, given: Arguments) -> None:
        reference: Reference = found.reference
        if reference.reader and (arguments := references.to_read(reference, value, tool, given)):
            result = await self.read(reference.reader, arguments)
            if result.ok and isinstance(result.data, dict):
                found.rows[value] = result.data
