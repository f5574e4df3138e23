"""Reads that are made for a form or an approval, so that it shows names where the API has ids."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agentcore import Arguments, Result, Tool, Toolbox, Trace
from chat.core import runtime
from chat.display import references, shapes
from chat.display.drawing import Drawing
from chat.display.references import Choices, Known, Reference

MOST_ROWS = 200
MOST_READS = 20
"""For one argument. Further ids are shown by their numbers."""
MOST_PAGES = 10


@dataclass
class Lookups:
    tools: Toolbox
    send: Callable[[Tool, Arguments], Awaitable[Result]]
    trace: Trace

    async def names(self, tool: Tool, given: Arguments) -> Known:
        """The things that these arguments name."""
        known = await self._find(tool, given, None)
        if known.record and (reader := known.record_to_delete(tool)):
            known.choices = (await self.in_result(reader, [known.record])).choices | known.choices
        return known

    async def in_result(self, tool: Tool, rows: Sequence[Any]) -> Known:
        """The things that these rows of its result point to."""
        known = Known()
        for reference in references.relations(tool, self.tools):
            records = (row for row in rows if isinstance(row, dict))
            plain = (row for row in records if not _holds_whole(row.get(reference.path)))
            values = list(dict.fromkeys(each for row in plain for each in reference.values(row)))
            known.choices[reference.path] = found = Choices(reference)
            if len(values) > 1 or (values and not reference.reader):
                await self._list(found, "", tool, values)
            await self._rest(found, values, tool, {})
            _caption(found, Known())
        return known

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
            if reference.row_key and (sought is not None or reference.path in given):
                values = list(dict.fromkeys([*values, *reference.values(known.now(tool))]))
            found = Choices(reference, references.parts(reference, known.record))
            if not found.rows:
                # What a change is about stays as given, since the rest of its form depends on it.
                found.is_fixed = bool(values and reference.in_path and not shapes.reads(tool))
                if (sought is not None and not found.is_fixed) or (values and not reference.reader):
                    await self._list(
                        found,
                        (sought or {}).get(reference.path, ""),
                        tool,
                        values,
                        sought is not None,
                    )
                # A number that was sought may be that of a row beyond the pages that were read.
                number = found.sought.strip(" #")
                await self._rest(
                    found,
                    [*values, number] if number.isdecimal() and reference.row_key else values,
                    tool,
                    given,
                )
                if reference.row_key:
                    _caption(found, Known())
                elif reference.reader and tool.hints.get("record"):
                    nameless = [row for row in found.rows.values() if not shapes.has_name(row)]
                    _caption(found, await self.in_result(reference.reader, nameless))
            if reference.in_path:
                known.record = found.rows.get(values[0]) if values else None
            known.choices[reference.path] = found
        if own := references.reader_at(tool, self.tools):
            # A thing of which there is one, such as /account/, has no id to be found by.
            result = await self.read(own, {})
            known.record = result.data if result.ok and isinstance(result.data, dict) else None
        return known

    async def _list(
        self, found: Choices, words: str, tool: Tool, values: list[str], to_offer: bool = False
    ) -> None:
        """Read pages while they are needed: to offer all, or for values with no other read."""
        if not (listing := found.reference.listing):
            return
        arguments: Arguments = {}
        most = shapes.field(listing.inputs, "limit").get("maximum")
        if search := references.search_argument(listing):
            arguments = {search: words} if words else {}
        elif most and "form" not in tool.hints:
            arguments = {"limit": min(most, MOST_ROWS)}
        reference, found.sought = found.reference, words if references.can_search(listing) else ""
        for _page in range(MOST_PAGES):
            result = await self.read(listing, arguments)
            rows: list[Any] = (result.ok and shapes.rows(result.data)) or []
            listed = references.by_id(rows, reference.row_key or reference.key)
            if found.sought and not search:
                listed = {k: row for k, row in listed.items() if _matches(k, row, words)}
            room = max(MOST_ROWS - len(found.rows), 0)
            found.rows |= {k: listed[k] for n, k in enumerate(listed) if n < room or k in values}
            following = result.page and result.page.following
            found.complete = len(listed) <= room and not (following or shapes.has_more(result.data))
            offers_more = to_offer and not search and len(found.rows) < MOST_ROWS
            lacks_names = not reference.reader and not found.rows.keys() >= set(values)
            if not following or not (offers_more or lacks_names):
                return
            arguments = dict(following)

    async def _rest(self, found: Choices, values: list[str], tool: Tool, given: Arguments) -> None:
        unnamed = [value for value in values if value not in found.rows][:MOST_READS]
        await asyncio.gather(*(self._one(found, each, tool, given) for each in unnamed))

    async def _one(self, found: Choices, value: str, tool: Tool, given: Arguments) -> None:
        reference: Reference = found.reference
        if reference.reader and (arguments := references.to_read(reference, value, tool, given)):
            result = await self.read(reference.reader, arguments)
            if result.ok and isinstance(result.data, dict):
                found.rows[value] = result.data


def _caption(found: Choices, known: Known) -> None:
    reader, listing = found.reference.reader, found.reference.listing
    rows = shapes.rows_schema(listing and listing.returns).get("items")
    schema = shapes.plain(reader.returns if reader else rows)
    found.captions = {
        value: Drawing(known=known).caption(value, row, schema)
        for value, row in found.rows.items()
        if not shapes.has_name(row)
    }


def _matches(value: str, row: dict[str, Any], words: str) -> bool:
    return words.strip().casefold() in f"#{value} {shapes.name_of(row)}".casefold()


def _holds_whole(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, dict)
