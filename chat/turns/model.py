"""The model's part of a turn: agentcore's loop, held to the budget and shown as frames."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncGenerator
from importlib.resources import files

from django.shortcuts import resolve_url
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import Agent, Model, Usage, events
from agentcore.errors import ModelError, NoModel
from agentcore.host import Host, Limits
from agentcore.tool import Arguments, Result, Tool
from chat import frames, limits, persona, runtime, visitors
from chat.conf import config
from chat.display import markdown
from chat.errors import BudgetSpent
from chat.models import Trace
from chat.seat import refusing
from chat.turns.turn import Turn

logger = logging.getLogger(__name__)

PROMPT = files("chat.turns").joinpath("prompt.md").read_text(encoding="utf-8").strip()
RENDER_SECONDS = 0.15
TOOL_BYTES = 7_000
"""The offered tools go out with every request, and are most of what a turn costs."""


async def answer(turn: Turn, message: frames.Message) -> None:
    agent = await _agent(turn)
    turn.trace.turn.facts["kind"] = Trace.Kind.MODEL.value
    await _relay(turn, agent.run(message.text, context=_context(turn, message.page)))


async def resume(turn: Turn) -> None:
    await _relay(turn, (await _agent(turn)).resume({}))


async def report(turn: Turn, failure: ModelError | BudgetSpent) -> None:
    """Say why a model that is set up is not answering. Only staff get the provider's words."""
    if isinstance(failure, NoModel):
        return
    whole = turn.trace.turn
    whole.fail(failure)
    if isinstance(failure, BudgetSpent):
        whole.error, whole.content["problem"] = failure.code, str(failure)
        await turn.seat.show(refusing(failure))
        return
    logger.error("The clerk's model failed (%s): %s", failure.fault, failure)
    message = {
        "key": _("The AI provider refused this site's key."),
        "credit": _("This site's account with its AI provider is out of credit."),
        "address": _("The AI provider cannot be reached."),
        "model": _("The AI provider does not have the model that this site asks for."),
        "tools": _("This site's AI model cannot use tools."),
        "busy": _("The AI model is busy or down just now."),
    }.get(failure.fault, _("The AI model could not answer that."))
    if turn.seat.conversation.for_staff:
        message = f"{message} {failure}"
    await turn.seat.show({"type": "error", "code": f"model_{failure.fault}", "message": message})


def _model(turn: Turn) -> Model:
    return turn.seat.model or runtime.model()


async def _agent(turn: Turn) -> Agent:
    model, clerk, caps = _model(turn), await runtime.records.run(persona.current), config().limits
    turn.trace.agent = clerk.name
    role = "a signed-in user" if turn.seat.visitor.user else "a guest"
    if turn.seat.conversation.for_staff:
        role = "a member of this site's staff"
    own = clerk.instructions if turn.seat.instructions is None else turn.seat.instructions
    return Agent(
        model,
        turn.tools,
        instructions=f"{PROMPT.format(name=clerk.name, role=role)}\n{own}".strip(),
        history=turn.history,
        host=_Metered(turn),
        limits=Limits(steps=caps.steps, seconds=caps.turn_seconds, tool_bytes=TOOL_BYTES),
        trace=turn.trace,
    )


def _context(turn: Turn, page: str) -> str:
    """What changes from turn to turn. It goes last, so that the provider's cache holds the rest."""
    # Without the offset, a model that is asked for "the weekend" writes its times in UTC.
    lines = [f"Today is {timezone.localtime():%A %Y-%m-%d} (UTC{timezone.localtime():%z})."]
    if turn.seat.visitor.user is None:
        sign_in = resolve_url(config().sign_in_url)
        lines.append(f"The user is a guest, and has more tools after signing in at {sign_in}")
    if page:
        lines.append(f"Their page: {page}")
    return "\n".join(lines)


class _Metered(Host):
    def __init__(self, turn: Turn) -> None:
        super().__init__()
        self.turn = turn

    async def call(self, tool: Tool, arguments: Arguments) -> Result:
        return await self.turn.send(tool, arguments)

    async def before_request(self, tokens: int) -> None:
        seat = self.turn.seat

        def check_and_reserve() -> limits.Reservation:
            visitors.recheck(seat.caller, for_staff=seat.conversation.for_staff)
            return limits.reserve(seat.visitor, Usage(tokens, _most_output(_model(self.turn))))

        reserving = asyncio.ensure_future(runtime.records.run(check_and_reserve))
        try:
            self.reservation = await asyncio.shield(reserving)
        except asyncio.CancelledError:
            await runtime.records.run(limits.settle, await reserving, Usage())
            raise

    async def after_request(self, usage: Usage) -> None:
        facts = self.turn.trace.turn.facts
        facts["cost"] = facts.get("cost", 0) + self.reservation.tariff.price(usage)
        await asyncio.shield(runtime.records.run(limits.settle, self.reservation, usage))


def _most_output(model: Model) -> int:
    return max(model.max_output_tokens, _most_output(model.fallback) if model.fallback else 0)


async def _relay(turn: Turn, stream: AsyncGenerator[events.Event]) -> None:
    """Show the loop's events. Only the loop is ever cancelled, so all that it did is recorded."""
    queue: asyncio.Queue[events.Event | None] = asyncio.Queue()

    async def run_loop() -> None:
        async with contextlib.aclosing(stream):
            async for event in stream:
                queue.put_nowait(event)

    loop = asyncio.create_task(run_loop())
    loop.add_done_callback(lambda _loop: queue.put_nowait(None))
    if turn.stop.is_set():
        # Its first step could start a write, before `stopping` has had a turn.
        loop.cancel()
    stopping = asyncio.create_task(turn.stop.wait())
    stopping.add_done_callback(lambda _stopping: loop.cancel())
    reply = _Reply(turn)
    try:
        while event := await queue.get():
            turn.seat.watch(event)
            await _show(turn, reply, event)
    finally:
        stopping.cancel()
        await asyncio.wait([loop])
    await reply.finish()
    if loop.cancelled():
        turn.trace.fail(asyncio.CancelledError())
        await turn.seat.show({"type": "notice", "code": "stopped", "message": _("Stopped.")})
    else:
        loop.result()


async def _show(turn: Turn, reply: "_Reply", event: events.Event) -> None:
    match event:
        case events.Text():
            await reply.add(event.delta)
        case events.Retrying():
            await reply.discard()
        case events.Replied():
            await reply.finish()
        case events.ToolCall():
            await turn.announce(event.tool, event.arguments)
        case events.ToolResult():
            await turn.show_result(event.tool, event.arguments, event.result)
        case events.ApprovalNeeded():
            await turn.propose(event.tool, event.arguments, event.preview, event.id)
        case events.Done(reason="length"):
            await reply.finish()
            await turn.note(_("The answer reached its length limit, and was cut short."))
        case events.Done(reason="steps" | "time" | "tokens"):
            await reply.finish()
            await turn.note(_("That took too long, so the clerk stopped. Ask it to go on."))


class _Reply:
    """The text of one model request: streamed as it comes, and kept once it is whole."""

    def __init__(self, turn: Turn) -> None:
        self.seat = turn.seat
        self.parts: list[str] = []
        self.rendered_at = 0.0

    async def add(self, delta: str) -> None:
        self.parts.append(delta)
        frame = {"type": "text", "delta": delta}
        if self.seat.live_html and time.monotonic() - self.rendered_at > RENDER_SECONDS:
            frame["html"] = markdown.to_html("".join(self.parts), self.seat.visitor.host)
            self.rendered_at = time.monotonic()
        await self.seat.send(frame)

    async def discard(self) -> None:
        if self.parts:
            self.parts.clear()
            await self.seat.send({"type": "retract"})

    async def finish(self) -> None:
        text, self.parts = "".join(self.parts), []
        if text.strip():
            html = markdown.to_html(text, self.seat.visitor.host)
            await self.seat.show({"type": "reply", "text": text, "html": html})
