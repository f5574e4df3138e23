"""One turn's hold on its conversation, and the steps that every kind of turn shares."""

import asyncio
import contextlib
import logging
import time
import uuid
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from agentcore import Toolbox, Trace
from agentcore.drf import sender
from agentcore.errors import InvalidCall
from agentcore.history import History, Message
from agentcore.tool import Arguments, Result, Tool
from chat import approvals, conversations, runtime, visitors
from chat.conf import config
from chat.conversations import Frame
from chat.display import cards, shapes
from chat.errors import Busy, NotFound, SignInNeeded
from chat.models import Approval
from chat.seat import Seat, look_again
from chat.visitors import Visitor

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1


@dataclass
class Turn:
    seat: Seat
    tools: Toolbox
    history: History
    unsettled: list[Approval]
    """The approvals that were open when the turn began."""
    stop: asyncio.Event
    trace: Trace = field(default_factory=Trace)
    acted: bool = False
    """Something has been called or proposed, so starting over would repeat it."""
    # One reply can ask for many reads at once, and must not take every thread from other chats.
    _threads: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(max(1, config().threads // 2))
    )

    @property
    def id(self) -> uuid.UUID:
        return uuid.UUID(self.seat.turn)

    def tool(self, name: str) -> Tool:
        if tool := self.tools.get(name):
            return tool
        other = runtime.site().toolbox.get(name)
        if other and not runtime.is_for_staff(other) and self.seat.visitor.user is None:
            raise SignInNeeded(_("Please sign in to do that. This conversation will be kept."))
        raise NotFound(_("That is not something you can do here."))

    async def run(
        self, tool: Tool, arguments: Arguments, headers: Mapping[str, str] | None = None
    ) -> Result:
        """Make a call as the visitor, and trace it."""
        with self.trace.calling(tool, arguments) as span:
            return span.answer(await self.send(tool, arguments, headers))

    async def send(
        self, tool: Tool, arguments: Arguments, headers: Mapping[str, str] | None = None
    ) -> Result:
        send = sender(self.seat.caller, runtime.calls())
        try:
            async with self._threads:
                return await tool.call(arguments, send=send, headers=headers)
        except InvalidCall as invalid:
            # The schema can change while an approval waits, and a preview has one of its own.
            return Result(ok=False, data=str(invalid), status=400)

    async def announce(self, tool: Tool, arguments: Arguments) -> None:
        self.acted = True
        await self.seat.send(
            {"type": "tool_call", "tool": tool.name, "title": tool.title, "arguments": arguments}
        )

    async def show_result(self, tool: Tool, arguments: Arguments, result: Result) -> None:
        def draw_and_record() -> Frame:
            html = cards.result(tool, arguments, result, self.seat.visitor, self.tools)
            frame = {"type": "tool_result", "tool": tool.name, "title": tool.title}
            if tool.text in arguments and shapes.rows(result.data) == []:
                frame["code"] = "nothing_found"
            return self.seat.record({**frame, "effect": tool.effect, "ok": result.ok, "html": html})

        frame = await runtime.records.run(draw_and_record)
        await self.seat.deliver({**frame, "data": result.data, "status": result.status})

    async def propose(
        self, tool: Tool, arguments: Arguments, preview: Result | None, call_id: str = ""
    ) -> None:
        self.acted = True
        conversation, host = self.seat.conversation, self.seat.visitor.host
        await self.seat.deliver(
            await runtime.records.run(
                approvals.propose, conversation, tool, arguments, preview, call_id, host
            )
        )

    async def preview(self, tool: Tool, arguments: Arguments) -> Result | None:
        if not (preview := self.tools.preview_of(tool)):
            return None
        with self.trace.calling(preview, arguments, is_preview=True) as span:
            return span.answer(await self.send(preview, arguments))

    async def note(self, message: str) -> None:
        await self.seat.show({"type": "notice", "message": message})


@contextlib.asynccontextmanager
async def leased(
    seat: Seat, stop: asyncio.Event, count: Callable[[Visitor], None]
) -> AsyncIterator[Turn]:
    """Check who is asking and how often, then run the conversation's only turn on any worker."""
    conversation, lease = seat.conversation, uuid.uuid4()

    def check() -> Toolbox:
        count(seat.visitor)
        return visitors.tools_for(seat.caller, for_staff=conversation.for_staff)

    def load() -> tuple[list[Message], list[Approval]]:
        seat.conversation = conversations.reload(seat.visitor, conversation)
        return conversations.recall(conversation), approvals.unsettled(seat.conversation)

    async def save(message: Message) -> None:
        await runtime.records.run(conversations.remember, conversation, history.turn, message)

    tools = await runtime.records.run(check)
    await _wait_for_lease(seat, lease, stop)
    renewing = asyncio.create_task(_renew(seat, lease, stop, ended := asyncio.Event()))
    seat.turn, seat.shown = str(lease), []
    try:
        messages, unsettled = await runtime.records.run(load)
        history = History(messages, save=save)
        yield Turn(seat, tools, history, unsettled, stop)
    finally:
        seat.turn = ""
        ended.set()
        await renewing
        await runtime.records.run(conversations.release, conversation, lease)
        await look_again(conversation, seat.channel)


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _wait_for_lease(seat: Seat, lease: uuid.UUID, stop: asyncio.Event) -> None:
    # Long enough to outlast the lease of a worker that has died.
    deadline = time.monotonic() + config().limits.lease_seconds + 1
    while not await runtime.records.run(conversations.hold, seat.conversation, lease):
        await runtime.records.run(conversations.reload, seat.visitor, seat.conversation)
        if time.monotonic() > deadline or await _is_set_within(stop, POLL_SECONDS):
            raise Busy(_("This conversation is still answering in another window."))


async def _renew(seat: Seat, lease: uuid.UUID, stop: asyncio.Event, ended: asyncio.Event) -> None:
    while not await _is_set_within(ended, config().limits.lease_seconds / 3):
        try:
            held = await runtime.records.run(conversations.hold, seat.conversation, lease)
        except Exception:
            logger.exception("A turn's lease could not be renewed.")
            held = False
        if not held:
            stop.set()
