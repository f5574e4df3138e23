"""Calls that the person makes with no model: by a button, a form or a `call` frame."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from agentcore import Arguments, Effect, Feedback, InvalidCall, Result, Tool
from chat.core import runtime, secrets
from chat.display import cards, edits, failures, forms, references, submissions
from chat.turns import frames
from chat.turns.turn import Turn


async def press(turn: Turn, frame: frames.Call) -> None:
    tool = turn.tool(frame.tool)
    fields, sought = submissions.without_searches(frame.fields or [])
    given = {**(frame.arguments or {}), **edits.read(tool, fields)}
    if "form" in tool.hints and tool.operation and tool.operation.method == "PATCH":
        # Such a form begins with what is there, so a field that is empty has been emptied.
        given = submissions.emptied(fields, tool.inputs) | given
    is_sent = frame.fields is not None
    if frame.type == "form":
        await open_form(turn, tool, given, layout=frame.layout, sought=sought, again=is_sent)
        return
    try:
        arguments = tool.check(given)
    except InvalidCall as invalid:
        faults = {failures.dotted(fault.path): fault.message for fault in invalid.faults}
        # What a button left out is a question for the form to ask, and not yet a mistake.
        asked = set() if frame.fields else set(tool.schema.get("required", ())) - set(given)
        turn.trace.note(Feedback("", tool.name, invalid.faults))
        await turn.session.send({"type": "error", "code": "arguments", "message": str(invalid)})
        faults = {path: text for path, text in faults.items() if path not in asked}
        await open_form(turn, tool, given, faults, again=is_sent)
    else:
        if edits.changes_nothing(tool, fields, arguments):
            await turn.note(_("Nothing was changed."))
        else:
            await call(turn, tool, arguments, from_form=is_sent)


async def call(turn: Turn, tool: Tool, arguments: Arguments, *, from_form: bool = False) -> None:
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
    if from_form and result.status == 400 and "form" in tool.hints:
        await open_form(turn, tool, arguments, refusal=result, again=True)
    else:
        await turn.show_result(tool, arguments, result)


async def open_form(
    turn: Turn,
    tool: Tool,
    values: Arguments,
    faults: Mapping[str, str] | None = None,
    *,
    layout: str = "",
    sought: Mapping[str, str] | None = None,
    refusal: Result | None = None,
    again: bool = False,
    words: str = "",
) -> None:
    """Ask for the rest of a call. `again` takes the place of the form that was filled in."""
    values = secrets.blanked(values)
    known = await turn.lookups.choices(tool, values, sought or {})
    asking = forms.Asking(tool, values, faults or {}, known, again, refusal, words=words)
    html = None
    if layouts := [each for each in (layout, tool.hints.get("form")) if each]:
        if not refusal and (previewer := turn.tools.preview_of(tool)) and previewer.listed:
            taken = values.keys() & previewer.schema.get("properties", {}).keys()
            asking.preview = await turn.lookups.read(previewer, {k: values[k] for k in taken})
        html = await runtime.records.run(cards.form, layouts, asking, turn.session.visitor.user)
    if html is None and asking.cannot_choose:
        await _start_elsewhere(turn, asking)
        return
    html = html or await runtime.records.run(forms.render, asking)
    turn.trace.add("form", tool.name, effect=tool.effect.value)
    frame = {"type": "form", "tool": tool.name, "title": tool.title, "html": html}
    await turn.show({**frame, "again": True} if again else frame)


async def _start_elsewhere(turn: Turn, asking: forms.Asking) -> None:
    """A form cannot offer the parts of a thing that is not chosen yet. That thing's card can."""
    tool, start = asking.tool, references.start_for(asking.tool, turn.tools)
    if start is None or any(each.listing for each in asking.cannot_choose):
        await turn.note(_("%s: there is nothing to choose from.") % tool.title)
    else:
        await turn.note(_("%s: first open the one that you mean.") % tool.title)
        await call(turn, start, {})
