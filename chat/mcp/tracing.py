"""Each call of an assistant's is a trace of its own, which belongs to no conversation."""

import contextlib
import logging
import uuid
from collections.abc import AsyncIterator

import agentcore
from agentcore import InvalidCall, Scrubber, export_trace
from agentcore.drf import IdentityChanged
from chat.budgets import rates
from chat.conf import config
from chat.core import runtime
from chat.core.errors import Refusal
from chat.mcp.assistant import Assistant
from chat.models import Trace
from chat.traces import keeping
from chat.turns.tracing import secrets_of

logger = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def recorded(assistant: Assistant, title: str) -> AsyncIterator[agentcore.Trace]:
    trace = agentcore.Trace()
    whole = trace.turn
    whole.facts["kind"], whole.content["prompt"] = Trace.Kind.MCP.value, title
    try:
        yield trace
    except (Refusal, IdentityChanged, InvalidCall) as refusal:
        whole.error, whole.content["problem"] = keeping.REFUSED, str(refusal)
        raise
    except BaseException as error:
        trace.fail(error)
        raise
    finally:
        trace.end()
        try:
            await runtime.records.run(_finish, assistant, trace)
        except Exception:
            # The call is made, and the assistant must not be told that it failed.
            logger.exception("An MCP call's trace could not be stored.")


def _finish(assistant: Assistant, trace: agentcore.Trace) -> None:
    user, secrets, turn = assistant.visitor.user, secrets_of(assistant.caller), uuid.uuid4()
    trace.turn.facts["turn"] = str(turn)
    export_trace(trace, secrets)
    if config().limits.trace_days and (user or rates.allows_public_trace()):
        row = keeping.row_of(turn, None, trace, Scrubber(secrets))
        row.user = user
        row.save(force_insert=True)
