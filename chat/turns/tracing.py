"""Opens a turn's trace and, however the turn ends, stores it and sends it on."""

import contextlib
import logging
import re
from collections.abc import AsyncIterator, Callable, Iterator

from django.conf import settings
from django.db import transaction

from agentcore import Scrubber, Span, export_trace
from agentcore.drf import Caller, IdentityChanged
from chat.budgets import alerts
from chat.core import runtime, secrets
from chat.core.errors import Refusal
from chat.models import Trace
from chat.traces import keeping
from chat.turns import frames
from chat.turns.turn import Turn

logger = logging.getLogger(__name__)

Kind = Trace.Kind
Traced = frames.Message | frames.Call | frames.Verdict


def begin(turn: Turn, frame: frames.Incoming | None) -> None:
    """Have the trace stored with the turn's first write, so that one is left if its worker dies."""
    trace, whole = turn.trace, turn.trace.turn
    trace.conversation = str(turn.session.conversation.pk)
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
    if isinstance(frame, Traced):
        whole.error = keeping.UNFINISHED
        _keep(turn, Scrubber(secrets_of(turn.session.caller)))
        whole.error = ""


@contextlib.asynccontextmanager
async def recorded(turn: Turn, frame: frames.Incoming | None) -> AsyncIterator[None]:
    trace, whole = turn.trace, turn.trace.turn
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
        if trace.spans or isinstance(frame, Traced):
            await runtime.records.run(_finish, turn)


def _finish(turn: Turn) -> None:
    trace, scrubber = turn.trace, Scrubber(secrets_of(turn.session.caller))
    if trace.spans and "prompt" not in trace.turn.content:
        tool = turn.tools.get(trace.spans[0].name)
        trace.turn.content["prompt"] = (tool and tool.title) or trace.spans[0].name
    export_trace(trace, secrets_of(turn.session.caller))
    _keep(turn, scrubber)
    turn.writes.later(_quietly, _alert_if_the_model_fails, trace.spans, trace.turn, scrubber)


def _keep(turn: Turn, scrubber: Scrubber) -> None:
    with _logging_faults():
        row = keeping.row_of(turn.id, turn.session.conversation, turn.trace, scrubber)
        turn.writes.later(_quietly, keeping.store, row)


def _quietly(write: Callable[..., None], *args: object) -> None:
    with _logging_faults(), transaction.atomic():
        write(*args)


@contextlib.contextmanager
def _logging_faults() -> Iterator[None]:
    try:
        yield
    except Exception:
        # The person gets their answer all the same, and must not be told that it went wrong.
        logger.exception("A turn's trace could not be stored.")


def _alert_if_the_model_fails(spans: list[Span], whole: Span, scrubber: Scrubber) -> None:
    """Each model's last request counts: a retry can mend it, and a fallback only hides it."""
    latest = {span.name: span for span in spans if span.kind == "request"}
    failed = [
        span
        for span in (*latest.values(), whole)
        # A filter is at work on one visitor's words, and nothing for the owner to mend.
        if span.error.startswith("model_") and span.error != "model_filter"
    ]
    for fault, span in {span.error: span for span in failed}.items():
        problem = scrubber.text(span.content["problem"])[:500]
        alerts.model_failed(fault, problem.replace("\0", ""))
    if not failed and any(not span.error for span in latest.values()):
        alerts.model_answered()


def secrets_of(caller: Caller) -> list[str | re.Pattern[str]]:
    token = caller.headers.get("authorization", "").rpartition(" ")[2]
    # Other cookies hold such things as a time zone's name, which a trace should keep.
    cookies = [value for value in caller.cookies.values() if len(value) >= 20]
    return [str(settings.SECRET_KEY), token, *cookies, *secrets.patterns()]
