"""The card for a result or an approval: the site's template, or a drawing from the schema."""

import logging
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

from django.template import TemplateDoesNotExist
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from agentcore import Arguments, Effect, Result, Tool, Toolbox
from chat.core import runtime
from chat.core.visitors import Visitor
from chat.display import failures, forms, shapes
from chat.display.buttons import button
from chat.display.drawing import NOTHING, Drawing, fitting
from chat.display.references import Known
from chat.models import Approval

logger = logging.getLogger(__name__)

_PARAMETER = re.compile(r"\{([^}]+)\}")


def result(
    tool: Tool,
    arguments: Arguments,
    outcome: Result,
    visitor: Visitor,
    tools: Toolbox,
    known: Known | None = None,
) -> str:
    arguments = tool.hide_secrets(arguments)
    if not outcome.ok:
        return _failure(tool, arguments, outcome, visitor)
    about = {"user": visitor.user, "tools": {each.name for each in tools}}
    body = _designed(tool, outcome.data, changed=tool.effect is Effect.CONFIRM, **about)
    context: dict[str, Any] = {"body": body}
    if context["body"] is None:
        drawing = Drawing(
            visitor.host,
            row_action=partial(_row_actions, tool, arguments, tools=tools),
            money=tool.hints.get("money", ()),
            known=known or Known(),
        )
        data, actions = outcome.data, [*_actions(tool, arguments, tools)]
        if outcome.page:
            data = rows_to_draw(outcome)
            if following := outcome.page.after(len(data)):
                actions.append(button(_("Next"), tool.name, following))
        schema = shapes.rows_schema(tool.returns) if outcome.page else tool.returns
        context = {
            "title": tool.title,
            "body": _("Done.") if data in (None, "") else drawing.draw(data, schema),
            "actions": actions,
        }
    return render_to_string("chat/result.html", context)


def rows_to_draw(outcome: Result) -> list[Any]:
    """The rows that fit on a card, or else the one record."""
    rows = shapes.rows(outcome.data)
    return fitting([outcome.data] if rows is None else rows)


def approval(
    waiting: Approval, tool: Tool, given: Arguments, preview: Result | None, known: Known, host: str
) -> str:
    previewer = runtime.site().toolbox.preview_of(tool)
    shown = None
    if preview and previewer:
        shown = _designed(previewer, preview.data, approving=True)
        drawing = Drawing(host, whole=True, money=previewer.hints.get("money", ()))
        shown = shown or drawing.draw(preview.data, previewer.returns)
    arguments = Drawing(host, whole=True, exact=True).draw(given, tool.inputs)
    if given and not shown:
        drawing = Drawing(host, whole=True, money=tool.hints.get("money", ()), known=known)
        shown = drawing.change(given, known.now(tool), tool.inputs)
        if known.record and (reader := known.record_to_delete(tool)):
            shown += Drawing(host, known=known).record(known.record, reader.returns)
    return render_to_string(
        "chat/approval.html",
        {
            "id": waiting.pk,
            "tool": tool,
            "preview": shown,
            "arguments": arguments if given and arguments != shown else None,
            "approve": tool.hints.get("approve") or _("Approve"),
            "editable": bool(tool.schema.get("properties")),
        },
    )


def form(layouts: Sequence[str], asking: forms.Asking, user: Any) -> str | None:
    """A form of the site's own design: the first of these that it has."""
    preview, known = asking.preview, asking.known
    refusal = asking.refusal or preview
    context = {
        "tool": asking.tool,
        "data": asking.tool.hide_secrets(asking.values),
        "words": asking.words,
        "user": user,
        "errors": asking.errors,
        "record": known.record,
        "choices": {path: list(each.rows.values()) for path, each in known.choices.items()},
        "more": {path for path, each in known.choices.items() if not each.complete},
        "preview": preview.data if preview and preview.ok else None,
        "refusal": refusal.data if refusal and not refusal.ok else None,
    }
    try:
        body = render_to_string([f"cards/forms/{each}.html" for each in layouts], context)
    except Exception:
        # The name and the values are the client's, so either may be wrong.
        logger.info("The form %s could not be drawn.", layouts[0], exc_info=True)
        return None
    return render_to_string("chat/result.html", {"body": mark_safe(body)})


def suggestions(offers: Iterable[tuple[Tool, Arguments]], instead: bool = False) -> str:
    """`instead` says that they follow an answer, which may not be what was meant."""
    buttons = [_offer(tool, arguments) for tool, arguments in offers]
    return render_to_string("chat/suggestions.html", {"buttons": buttons, "instead": instead})


def _offer(tool: Tool, arguments: Arguments) -> SafeString:
    ready = tool.effect is Effect.READ and set(tool.schema.get("required", ())) <= set(arguments)
    return button(tool.title, tool.name, arguments, frame="call" if ready else "form")


def _designed(tool: Tool, data: Any, **about: Any) -> SafeString | None:
    if not tool.card:
        return None
    try:
        return mark_safe(render_to_string(f"cards/{tool.card}.html", {"data": data, **about}))
    except TemplateDoesNotExist as missing:
        logger.warning("%s has no template %s, so it is drawn from its schema.", tool.name, missing)
    except Exception:
        # The call has happened, so its result must be shown one way or another.
        logger.exception("The card of %s failed, so it is drawn from its schema.", tool.name)
    return None


def _failure(tool: Tool, arguments: Arguments, outcome: Result, visitor: Visitor) -> str:
    sign_in = visitor.user is None and failures.asks_to_sign_in(outcome)
    fixable = outcome.status in (400, 402, 409, 422) and tool.schema.get("properties")
    retry = button(_("Change the details"), tool.name, arguments, frame="form")
    return render_to_string(
        "chat/failure.html",
        {
            "title": tool.title,
            "sentences": failures.sentences(outcome),
            "sign_in": sign_in,
            "retry": retry if fixable else None,
        },
    )


def _row_actions(
    tool: Tool, arguments: Arguments, row: dict[str, Any], tools: Toolbox
) -> SafeString:
    """For a row of `GET /things/`, a button that opens `/things/{id}/`, or else changes it."""
    buttons = []
    for other in tools.listed:
        assert other.operation
        parent, _slash, last = other.operation.path.rstrip("/").rpartition("/")
        match = _PARAMETER.fullmatch(last) if parent == shapes.reads(tool) else None
        if match and (value := _id_of(row, match[1], parent)) is not None:
            given = {**_in_path(tool, arguments), match[1]: value}
            if shapes.reads(other):
                return button(_("Open"), other.name, given)
            buttons.append((_offer(other, given),))
    if not buttons:
        return NOTHING
    return format_html('<div class="clerk-actions">{}</div>', format_html_join("", "{}", buttons))


def _actions(tool: Tool, arguments: Arguments, tools: Toolbox) -> Sequence[SafeString]:
    """For `GET /things/{id}/`, buttons for what else can be done at or below that path."""
    path = shapes.reads(tool)
    if not path or not path.endswith("}"):
        return []
    # One button to change it is enough, and a PATCH can do what its PUT does.
    changes = {str(each.operation) for each in tools.listed}
    return [
        _offer(other, _in_path(tool, arguments))
        for other in tools.listed
        if other.operation and other.operation.path.startswith(path) and other is not tool
        if str(other.operation).replace("PUT ", "PATCH ", 1) not in changes - {str(other.operation)}
    ][:6]


def _id_of(row: dict[str, Any], name: str, collection: str) -> Any:
    """A hyperlinked row has its id only at the end of its own address."""
    above, _slash, last = str(row.get("url", "")).rstrip("/").rpartition("/")
    linked = unquote(last) if above.endswith(collection) else None
    return row.get(name, row.get("id", row.get("pk", linked)))


def _in_path(tool: Tool, arguments: Arguments) -> Arguments:
    names = _PARAMETER.findall(shapes.reads(tool) or "")
    return {name: arguments[name] for name in names if name in arguments}
