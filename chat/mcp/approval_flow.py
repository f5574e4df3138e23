"""A call that needs approval: asking for it, and telling the assistant how it stands."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator
from typing import Any

from django.utils.translation import gettext as _

from agentcore import Arguments, InvalidCall, Result, Tool, summarise
from chat.core import runtime
from chat.mcp import approval_requests
from chat.mcp.assistant import Assistant
from chat.models import Approval, Conversation
from chat.turns import approvals, verdicts
from chat.turns.lease import leased
from chat.turns.turn import Turn

State = Approval.State

POLL_SECONDS = 0.5

STATUSES = {
    State.DONE: "done",
    State.REJECTED: "declined",
    State.UNKNOWN: "unknown",
    State.WAITING: "expired",  # one that is still in time is `waiting`
}
MESSAGES = {
    "waiting": "Nothing has been done yet. Give the user the url, where they approve or decline. "
    "Then call approval_status.",
    "done": "The user approved, and it was done. The result shows anything that is left to do.",
    "declined": "The user declined, so nothing was done.",
    "failed": "It did not go through.",
    "expired": "The user did not answer in time, so nothing was done. Call again to ask again.",
    "unknown": "The user approved, but it may or may not have happened. Check before asking again.",
}
REPEATED = (
    "This call repeats an earlier one, so nothing new was asked or done. {} "
    "Only if the user wants it once more, call approval_repeat."
)
#: After these, asking again could do a thing twice, or nag.
FINAL = (State.DONE, State.UNKNOWN, State.REJECTED)


async def ask(assistant: Assistant, tool: Tool, previewer: Tool | None, given: Arguments) -> Result:
    """Put a checked call before its user. The same call again gets the same link, or its end."""
    visitor = assistant.visitor
    preview = await _preview(assistant, previewer, given)
    conversation = await runtime.records.run(approval_requests.repeated, visitor, tool, given)
    if conversation is None:
        if preview and not preview.ok:
            return preview
        conversation = await runtime.records.run(approval_requests.begin, visitor, tool, given)
    async with _holding(assistant, conversation) as (turn, latest):
        report = _report(assistant, turn, latest) if latest else {}
        if latest and latest.state in FINAL:
            message = REPEATED.format(report["message"])
            return Result(ok=True, data={**report, "repeated": True, "message": message})
        if not _still_shows(latest, preview):
            await _replace(turn, latest, tool, given, preview)
            latest = await runtime.records.run(approval_requests.latest, conversation)
        if preview and not preview.ok:
            return preview
        assert latest
        waiting = _report(assistant, turn, latest)
    if report.get("status") == "failed":
        waiting["last_attempt"] = report["result"]
    if preview and previewer:
        waiting["preview"] = json.loads(summarise(preview, omit=previewer.omit))
    return Result(ok=True, data=waiting)


async def status(assistant: Assistant, conversation_id: str, seconds: float) -> Result:
    """How a request stands, after waiting up to `seconds` for the user's answer."""
    conversation = await runtime.records.run(
        approval_requests.find, assistant.visitor, conversation_id
    )
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if not approval_requests.is_waiting(
            await runtime.records.run(approval_requests.latest, conversation)
        ):
            break
        await asyncio.sleep(min(POLL_SECONDS, left))
    async with _holding(assistant, conversation) as (turn, latest):
        assert latest, "A request's id is given out only once it has a card."
        return Result(ok=True, data=_report(assistant, turn, latest))


async def ask_once_more(assistant: Assistant, conversation_id: str) -> Result:
    conversation = await runtime.records.run(
        approval_requests.find, assistant.visitor, conversation_id
    )
    async with _holding(assistant, conversation) as (turn, latest):
        assert latest
        tool = turn.tool(latest.tool)
    await runtime.records.run(approval_requests.move_on, assistant.visitor, conversation)
    return await ask(assistant, tool, turn.tools.preview_of(tool), tool.check(latest.arguments))


@contextlib.asynccontextmanager
async def _holding(
    assistant: Assistant, conversation: Conversation
) -> AsyncIterator[tuple[Turn, Approval | None]]:
    """The request at rest: any call of its user's has ended, or is ended here after a crash."""
    turn = await runtime.records.run(Turn.of, assistant.session(conversation), asyncio.Event())
    async with leased(turn):
        await verdicts.finish_interrupted(turn)
        yield turn, await runtime.records.run(approval_requests.latest, conversation)


async def _preview(assistant: Assistant, previewer: Tool | None, given: Arguments) -> Result | None:
    try:
        return await assistant.call(previewer, given) if previewer else None
    except InvalidCall as invalid:
        return Result(ok=False, data=str(invalid), status=400)


def _still_shows(approval: Approval | None, preview: Result | None) -> bool:
    if approval is None or not approval_requests.is_waiting(approval):
        return False
    return preview is None or (preview.ok and preview.headers.get("etag", "") == approval.etag)


async def _replace(
    turn: Turn, old: Approval | None, tool: Tool, arguments: Arguments, preview: Result | None
) -> None:
    if old and old.state == State.WAITING:
        changed = approval_requests.is_waiting(old)
        await turn.writes.now(approvals.close, old, State.STALE if changed else State.EXPIRED)
        if changed:
            await turn.note(_("The details have changed since your assistant first asked."))
    if preview is None or preview.ok:
        await turn.propose(tool, arguments, preview)
    else:
        await turn.history.record(tool, arguments, preview)
        await turn.show_result(tool, arguments, preview)


def _report(assistant: Assistant, turn: Turn, approval: Approval) -> dict[str, Any]:
    waits = approval_requests.is_waiting(approval)
    word = "waiting" if waits else STATUSES.get(State(approval.state), "failed")
    report: dict[str, Any] = {"status": word, "message": MESSAGES[word]}
    report["approval"] = str(approval.conversation_id)
    if waits:
        report["url"] = assistant.link(turn.session.conversation)
        report["expires"] = approval.expires.isoformat(timespec="seconds")
    elif word in ("done", "failed"):
        results = [each["content"] for each in turn.history.messages if each["role"] == "action"]
        report["result"] = json.loads(results[-1]) if results else None
    return report
