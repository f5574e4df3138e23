"""Lets a list be taken up at any row, whichever way its view pages it."""

import dataclasses
from collections.abc import Mapping

from agentcore import paging
from agentcore.http import Sender
from agentcore.paging import SKIP, Page
from agentcore.schemas import Schema
from agentcore.tool import Arguments, Result, Tool

_SKIP = {"type": "integer", "minimum": 0, "description": "Only as `next` gives it."}


def resumable(tool: Tool) -> Tool:
    """A page can be longer than a card or a model takes, and its size often cannot be chosen."""
    if not tool.hints.get("paged") or SKIP in tool.schema["properties"]:
        return tool
    own = tool.schema["properties"]
    schema: Schema = {**tool.schema, "properties": {**own, SKIP: _SKIP}}

    async def run(arguments: Arguments, send: Sender | None, headers: Mapping[str, str]) -> Result:
        sent = {name: value for name, value in arguments.items() if name != SKIP}
        result = await tool.run(sent, send, headers)
        if not result.ok or (rows := paging.rows_of(result.data)) is None:
            return result
        rows = rows[arguments.get(SKIP, 0) :]
        # The link repeats the filters as text, and of several values only the last would stay.
        turned = paging.next_page(result.data, own).items()
        changed = {k: v for k, v in turned if not isinstance(sent.get(k), list)}
        following = tool.hide_secrets(tool.check(sent | changed)) if changed else None
        page = Page(tool.hide_secrets(arguments), len(rows), following)
        return dataclasses.replace(result, data=paging.with_rows(result.data, rows), page=page)

    return dataclasses.replace(tool, run=run, load_schema=lambda: schema)
