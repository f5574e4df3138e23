"""What follows when the person approves, declines or passes over a proposed call."""

from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import ModelError, Result, Tool, summarise
from agentcore.drf import IdentityChanged
from chat.core import runtime
from chat.core.errors import BudgetSpent, Refusal
from chat.models import Approval, Conversation
from chat.turns import approvals, buttons, frames, model
from chat.turns.turn import Turn

State = Approval.State

PRECONDITION_FAILED = 412
DECLINED = "Not run: the user declined. Do not propose it again unless they ask."
EDITING = "Not run: the user is changing the details in a form."


def is_for_the_model(conversation: Conversation, verdict: frames.Verdict) -> bool:
    """Whether the model proposed the call, and so goes on after the verdict."""
    return any(str(a.pk) in verdict.ids and a.call_id for a in approvals.unsettled(conversation))


async def give(turn: Turn, verdict: frames.Verdict) -> None:
    def find() -> list[Approval]:
        return [approvals.find(turn.session.conversation, each) for each in verdict.ids]

    named = await runtime.records.run(find)
    if not (waiting := [each for each in named if each.state == State.WAITING]):
        label = named[0].get_state_display().lower()
        raise Refusal(_("That was settled already (%s), so nothing more was done.") % label)
    for approval in waiting:
        await _give_one(turn, approval, verdict.type)
        if turn.stop.is_set():
            break
    if verdict.type != "edit" and any(each.call_id for each in waiting):
        await _let_model_go_on(turn)


async def _give_one(turn: Turn, approval: Approval, verdict: str) -> None:
    if verdict == "reject":
        await _close(turn, approval, State.REJECTED)
        await _settle_quietly(turn, approval, DECLINED)
        return
    tool = turn.tool(approval.tool)
    if verdict == "edit":
        await _close(turn, approval, State.WITHDRAWN)
        await _settle_quietly(turn, approval, EDITING)
        await buttons.open_form(turn, tool, approval.arguments, again=True)
    elif await runtime.records.run(approvals.claim, approval):
        _trace(turn, approval, State.RUNNING)
        await _send(turn, approval, tool)
    elif await _close(turn, approval, State.EXPIRED):
        await _ask_again(turn, approval, tool, _("That had expired, so nothing was done."))


async def withdraw_all(turn: Turn) -> None:
    for approval in turn.unsettled:
        if approval.state == State.WAITING:
            await _close(turn, approval, State.WITHDRAWN)


async def finish_interrupted(turn: Turn) -> None:
    """Deal with approved calls whose worker died. We hold the lease, so none is still running."""
    for approval in turn.unsettled:
        if approval.state != State.RUNNING:
            continue
        tool = turn.tools.get(approval.tool)
        repeatable = tool and tool.operation and tool.operation.idempotent
        if tool and repeatable and approval.expires > timezone.now():
            await _send(turn, approval, tool, interrupted=True)
        else:
            await _close(turn, approval, State.UNKNOWN)
            if _model_waits(turn, approval):
                await turn.history.settle_unknown(approval.call_id)
            await turn.note(
                _(
                    "“%s” was interrupted, and its outcome is unknown. "
                    "Please check whether it happened before you try again."
                )
                % (tool.title if tool else approval.tool)
            )


async def _send(turn: Turn, approval: Approval, tool: Tool, *, interrupted: bool = False) -> None:
    headers = {"Idempotency-Key": str(approval.pk)}
    if approval.etag:
        headers["If-Match"] = approval.etag
    handler = turn.session.conversation.handler
    await turn.announce(tool, approval.arguments)
    try:
        result = await turn.run(tool, approval.arguments, headers)
    except IdentityChanged:
        # The view never ran. Left as approved, the call would be sent at the next sign-in.
        await runtime.records.run(
            approvals.close, approval, State.UNKNOWN if interrupted else State.WITHDRAWN
        )
        raise
    if result.status == PRECONDITION_FAILED and approval.etag:
        await _close(turn, approval, State.STALE)
        reason = _("The details changed after you saw them, so nothing was done.")
        await _ask_again(turn, approval, tool, reason)
        return
    await turn.show_result(tool, approval.arguments, result)
    await _remember(turn, approval, tool, result)
    await _close(turn, approval, _outcome(result))
    await _notice_handoff(turn, handler)


def _outcome(result: Result) -> Approval.State:
    if result.ok:
        return State.DONE
    return State.UNKNOWN if (result.status or 500) >= 500 else State.FAILED


async def _ask_again(turn: Turn, approval: Approval, tool: Tool, reason: str) -> None:
    await turn.note(reason)
    preview = await turn.preview(tool, approval.arguments)
    if preview is None or preview.ok:
        _trace(turn, approval, State.WAITING)
        await turn.propose(tool, approval.arguments, preview, approval.call_id)
    else:
        await turn.show_result(tool, approval.arguments, preview)
        await _remember(turn, approval, tool, preview)


async def _close(turn: Turn, approval: Approval, state: Approval.State) -> bool:
    frame = await turn.writes.now(approvals.close, approval, state)
    await turn.session.deliver(frame)
    # The call's own span says how these two went.
    if frame and state not in (State.DONE, State.FAILED):
        _trace(turn, approval, state)
    return frame is not None


def _trace(turn: Turn, approval: Approval, state: Approval.State) -> None:
    name = "approved" if state == State.RUNNING else state.value
    turn.trace.approval(approval.tool, approvals.shown_arguments(approval), name, approval.call_id)


def _model_waits(turn: Turn, approval: Approval) -> bool:
    return any(call["id"] == approval.call_id for call in turn.history.open_calls)


async def _settle_quietly(turn: Turn, approval: Approval, content: str) -> None:
    if _model_waits(turn, approval):
        await turn.history.settle(approval.call_id, content)


async def _remember(turn: Turn, approval: Approval, tool: Tool, result: Result) -> None:
    if _model_waits(turn, approval):
        await turn.history.settle(approval.call_id, summarise(result, omit=tool.omit), ok=result.ok)
    else:
        await turn.history.record(tool, approval.arguments, result)


async def _notice_handoff(turn: Turn, before: str) -> None:
    """If the call handed the conversation to staff, the clerk's other proposals lapse."""
    await runtime.records.run(turn.session.reload)
    if turn.session.conversation.handler != before:
        await withdraw_all(turn)
        await turn.history.withdraw()
        await turn.session.send({**turn.session.state(), "busy": False})


async def _let_model_go_on(turn: Turn) -> None:
    if turn.session.conversation.handler == Conversation.Handler.CLERK:
        try:
            await model.resume(turn)
        except (ModelError, BudgetSpent) as failure:
            await model.report(turn, failure)
