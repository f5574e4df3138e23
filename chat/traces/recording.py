"""Opens a turn's trace and, however the turn ends, stores it and sends it on."""

import contextlib
import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from django.conf import settings

import agentcore
from agentcore.drf import Caller, IdentityChanged
from agentcore.tracing import telemetry
from agentcore.tracing.scrubbing import Scrubber, environment_secrets
from chat import alerts, frames, runtime
from chat.errors import Refusal
from chat.models import Trace
from chat.traces import keeping

if TYPE_CHECKING:
    from chat.turns.turn import Turn

logger = logging.getLogger(__name__)

Kind = Trace.Kind


@contextlib.asynccontextmanager
async def recorded(turn: "Turn", frame: frames.Incoming | None) -> AsyncIterator[None]:
    trace, whole = turn.trace, turn.trace.turn
    trace.conversation = str(turn.seat.conversation.pk)
    whole.facts["turn"] = str(turn.id)
    match frame:
        case frames.Message():
            # The model or guided mode says so if it answers.
            whole.facts["kind"], whole.content["prompt"] = Kind.STAFF.value, frame.text
        case frames.Call():
            tool = turn.tools.get(frame.tool)
            whole.facts["kind"] = Kind.BUTTON.value
            whole.content["prompt"] = (tool and tool.title) or frame.tool
        case _:
            whole.facts["kind"] = Kind.VERDICT.value
    try:
        yield
    except (Refusal, IdentityChanged) as refusal:
        whole.error, whole.content["problem"] = keeping.REFUSED, str(refusal)
        raise
    except BaseException as error:
        trace.fail(error)
        raise
    finally:
        trace.end()
        if trace.spans or isinstance(frame, frames.Message | frames.Call):
            await runtime.records.run(_finish, turn)


def _finish(turn: "Turn") -> None:
    trace, secrets = turn.trace, _secrets_of(turn.seat.caller)
    if "prompt" not in trace.turn.content:
        tool = turn.tools.get(trace.spans[0].name)
        trace.turn.content["prompt"] = (tool and tool.title) or trace.spans[0].name
    telemetry.export(trace, secrets)
    scrubber = Scrubber([*secrets, *environment_secrets()])
    try:
        keeping.store(turn.id, turn.seat.conversation, trace, scrubber)
        _follow_the_model(trace, scrubber)
    except Exception:
        # The person has had their answer, and must not be told that it went wrong.
        logger.exception("A turn's trace could not be stored.")


def _follow_the_model(trace: agentcore.Trace, scrubber: Scrubber) -> None:
    """Each model's last request counts: a retry can mend it, and a fallback only hides it."""
    latest = {span.name: span for span in trace.spans if span.kind == "request"}
    failed = [span for span in (*latest.values(), trace.turn) if span.error.startswith("model_")]
    for fault, span in {span.error: span for span in failed}.items():
        problem = scrubber.text(span.content["problem"])[:500]
        alerts.model_failed(fault, problem.replace("\0", ""))
    if not failed and any(not span.error for span in latest.values()):
        alerts.model_answered()


def _secrets_of(caller: Caller) -> list[str]:
    token = caller.headers.get("authorization", "").rpartition(" ")[2]
    # Other cookies hold such things as a time zone's name, which a trace should keep.
    cookies = [value for value in caller.cookies.values() if len(value) >= 20]
    return [str(settings.SECRET_KEY), token, *cookies]
