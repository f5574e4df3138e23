"""Calls that the person makes with no model: by a button, a form or a `call` frame."""

from collections.abc import Mapping

from agentcore import Arguments, Effect, Feedback, InvalidCall, Tool
from chat.core import runtime
from chat.display import cards, failures, forms, submissions
from chat.turns import choices, frames
from chat.turns.turn import Turn


async def press(turn: Turn, frame: frames.Call) -> None:
    tool = turn.tool(frame.tool)
    given = {
        **(frame.arguments or {}),
        **submissions.nest(frame.fields or [], tool.inputs),
    }
    if frame.type == "form":
        if frame.layout and (html := await runtime.records.run(cards.form, frame.layout, given)):
            await _show_form(turn, tool, html)
            return
        await open_form(turn, tool, given)
        return
    try:
        arguments = tool.check(given)
    except InvalidCall as invalid:
        faults = {failures.dotted(fault.path): fault.message for fault in invalid.faults}
        # What a button left out is a question for the form to ask, and not yet a mistake.
        asked = set() if frame.fields else set(tool.schema.get("required", ())) - set(given)
        turn.trace.note(Feedback("", tool.name, invalid.faults))
        await turn.session.send({"type": "error", "code": "arguments", "message": str(invalid)})
        await open_form(turn, tool, given, {k: v for k, v in faults.items() if k not in asked})
    else:
        await call(turn, tool, arguments)


async def call(turn: Turn, tool: Tool, arguments: Arguments) -> None:
    """Run a checked call, or ask for its approval, just as if the model had made it."""
    if tool.effect is Effect.CONFIRM:
        result = await turn.preview(tool, arguments)
        if result is None or result.ok:
            turn.trace.approval(tool.name, tool.hide_secrets(arguments), "waiting")
            await turn.propose(tool, arguments, result)
            return
    else:
        await turn.announce(tool, arguments)
        result = await turn.run(tool, arguments)
    await turn.history.record(tool, arguments, result)
    await turn.show_result(tool, arguments, result)


async def open_form(
    turn: Turn, tool: Tool, values: Arguments, faults: Mapping[str, str] | None = None
) -> None:
    options = await choices.for_tool(turn, tool)
    html = await runtime.records.run(forms.render, tool, values, faults or {}, options)
    await _show_form(turn, tool, html)


async def _show_form(turn: Turn, tool: Tool, html: str) -> None:
    turn.trace.add("form", tool.name, effect=tool.effect.value)
    await turn.show({"type": "form", "tool": tool.name, "title": tool.title, "html": html})
