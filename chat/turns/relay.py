"""Shows the loop's events as frames, and looks after the turn while the model takes its time."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator
from typing import Literal

from django.utils.translation import gettext as _

from agentcore import (
    ApprovalNeeded,
    ContentFiltered,
    Done,
    Event,
    ModelSilent,
    Replied,
    Retrying,
    Text,
    ToolCall,
    ToolResult,
)
from agentcore.drf import IdentityChanged
from chat.core import outcomes
from chat.display import markdown
from chat.turns.turn import Turn

TICK_SECONDS = 1
SLOW_SECONDS = 4
FRAME_SECONDS = 0.1
"""Words that come faster than this share a frame."""
RENDER_SECONDS = 0.15
RENDER_GROWTH = 1.3
"""How much a reply must grow to be rendered again, so that all renderings add up to a few."""
NO_ANSWER = "∅"
"""The prompt asks for this in a reply that does not answer. No stream can cut one character."""

Queued = Event | Literal["tick"] | None


class Relay:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.reply = _Reply(turn)
        self.quiet_since: float | None = time.monotonic()
        """None once the person has been told of this silence."""
        self.signed_out: IdentityChanged | None = None

    async def run(self, stream: AsyncGenerator[Event]) -> None:
        """Only the loop is ever cancelled, so all that it did is recorded."""
        turn, queue = self.turn, asyncio.Queue[Queued]()
        loop = asyncio.create_task(_pour(stream, queue))
        loop.add_done_callback(lambda _loop: queue.put_nowait(None))
        if turn.stop.is_set():
            # Its first step could start a write, before `stopping` has had a turn.
            loop.cancel()
        stopping = asyncio.create_task(turn.stop.wait())
        stopping.add_done_callback(lambda _stopping: loop.cancel())
        ticking = _next_tick(queue)
        try:
            while event := await queue.get():
                if isinstance(event, str):
                    await self._look_in()
                    ticking = _next_tick(queue)
                else:
                    self.quiet_since = time.monotonic()
                    turn.session.watch(event)
                    await self._show(event)
        finally:
            ticking.cancel()
            stopping.cancel()
            await asyncio.wait([loop])
        if not loop.cancelled() and isinstance(loop.exception(), ContentFiltered):
            await self.reply.discard()
        await self._finish_reply()
        if loop.cancelled():
            turn.trace.fail(asyncio.CancelledError())
            await turn.note(_("Stopped."), code="stopped")
        if self.signed_out:
            raise self.signed_out
        if not loop.cancelled():
            loop.result()

    async def _look_in(self) -> None:
        turn = self.turn
        if not turn.is_asking or turn.stop.is_set():
            return
        await self._recheck()
        turn.session.let_pass(turn.is_asking)
        if self.quiet_since and time.monotonic() - self.quiet_since > SLOW_SECONDS:
            self.quiet_since = None
            message = _("Sorry, this is taking a while. You can use the buttons in the meantime.")
            await turn.note(message, code="slow")

    async def _recheck(self) -> None:
        try:
            await self.turn.recheck()
        except IdentityChanged as changed:
            # Raised at the end, once a write that is under way has been recorded.
            self.signed_out = changed
            self.turn.stop.set()

    async def _finish_reply(self) -> None:
        if self.reply.parts:
            await self._recheck()
            await self.reply.finish()

    async def _show(self, event: Event) -> None:
        turn = self.turn
        match event:
            case Text():
                if not self.reply.parts:
                    await self._recheck()
                await self.reply.add(event.delta)
            case Retrying():
                await self.reply.discard()
            case Replied():
                turn.step += 1
                await self._finish_reply()
            case ToolCall():
                await turn.announce(event.tool, event.arguments, ahead=event.ahead)
            case ToolResult():
                await turn.show_result(event.tool, event.arguments, event.result, ahead=event.ahead)
            case ApprovalNeeded():
                await turn.propose(event.tool, event.arguments, event.preview, event.id)
            case Done(reason="length"):
                await turn.note(_("The answer reached its length limit, and was cut short."))
            case Done(reason="time") if not (turn.acted or self.reply.parts):
                raise ModelSilent("The model did not answer within the turn's time.")
            case Done(reason="steps" | "time" | "tokens"):
                await self._finish_reply()
                await turn.note(_("That took too long, so the clerk stopped. Ask it to go on."))


async def _pour(stream: AsyncGenerator[Event], queue: asyncio.Queue[Queued]) -> None:
    loop, words, due = asyncio.get_running_loop(), list[str](), 0.0

    def flush() -> None:
        nonlocal due
        if words:
            queue.put_nowait(Text("".join(words)))
            words.clear()
            due = loop.time() + FRAME_SECONDS

    try:
        async with contextlib.aclosing(stream):
            async for event in stream:
                if not isinstance(event, Text):
                    flush()
                    queue.put_nowait(event)
                    continue
                words.append(event.delta)
                if loop.time() >= due:
                    flush()
                elif len(words) == 1:
                    loop.call_at(due, flush)
    finally:
        flush()


def _next_tick(queue: asyncio.Queue[Queued]) -> asyncio.TimerHandle:
    """All turns tick on the same ten beats, so that their checks are made together."""
    wait = TICK_SECONDS - time.monotonic() % (TICK_SECONDS / 10)
    return asyncio.get_running_loop().call_later(wait, queue.put_nowait, "tick")


class _Reply:
    """The text of one model request: streamed as it comes, and kept once it is whole."""

    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session
        self.parts: list[str] = []
        self.length = self.rendered_length = 0
        self.rendered_at = 0.0
        self.is_no_answer = False

    async def add(self, delta: str) -> None:
        self.is_no_answer |= NO_ANSWER in delta
        delta = delta.replace(NO_ANSWER, "")
        self.parts.append(delta)
        self.length += len(delta)
        if self.turn.stop.is_set():
            return
        frame = {"type": "text", "delta": delta}
        if (
            self.session.live_html
            and self.length >= self.rendered_length * RENDER_GROWTH
            and time.monotonic() - self.rendered_at > RENDER_SECONDS
        ):
            frame["html"] = markdown.to_html("".join(self.parts), self.session.visitor.host)
            self.rendered_at, self.rendered_length = time.monotonic(), self.length
        await self.session.send(frame)

    async def discard(self) -> None:
        if self._take():
            await self.session.send({"type": "retract"})

    async def finish(self) -> None:
        code = {"code": outcomes.UNANSWERED} if self.is_no_answer else {}
        if (text := self._take()).strip():
            html = markdown.to_html(text, self.session.visitor.host)
            await self.turn.show({"type": "reply", "text": text, "html": html, **code})
        elif code:
            await self.turn.note(_("Sorry, I don’t know the answer to that."), **code)

    def _take(self) -> str:
        text, self.parts = "".join(self.parts), []
        self.length = self.rendered_length = 0
        self.is_no_answer = False
        return text
