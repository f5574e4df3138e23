"""One turn, and the steps that every kind of turn shares."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from django.utils.translation import gettext as _

from agentcore import Arguments, Effect, History, InvalidCall, Message, Result, Tool, Toolbox, Trace
from agentcore.drf import sender
from chat import conversations
from chat.conf import config
from chat.conversations import Frame
from chat.core import runtime, uploads, visitors
from chat.core.errors import NotFound, SignInNeeded
from chat.display import cards, shapes
from chat.display.references import Known
from chat.models import Approval, Conversation
from chat.turns import approvals, rechecks
from chat.turns.lookups import Lookups
from chat.turns.session import ChatSession
from chat.turns.writes import Writes


@dataclass
class Turn:
    session: ChatSession
    tools: Toolbox
    stop: asyncio.Event
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    unsettled: list[Approval] = field(default_factory=list)
    """The approvals that were open when the turn began."""
    shown: list[Frame] = field(default_factory=list)
    """What it has added to the transcript."""
    writes: Writes = field(default_factory=Writes)
    is_asking: bool = False
    """A model request is under way."""
    trace: Trace = field(default_factory=Trace)
    acted: bool = False
    """Something has been called or proposed, so starting over would repeat it."""
    step: int = 0
    """How many replies of the model have been shown."""
    _read_ahead: dict[str, Result] = field(default_factory=dict)
    """By tool. If the model or guided mode gets the same again, there is no second card."""
    # One reply can ask for many reads at once, and must not take every thread from other chats.
    _threads: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(max(1, config().threads // 2))
    )

    @classmethod
    def of(cls, session: ChatSession, stop: asyncio.Event) -> "Turn":
        """A turn with the visitor's tools, if they are still the same person."""
        tools = visitors.tools_for(session.caller, for_staff=session.conversation.for_staff)
        return cls(session, tools, stop)

    @cached_property
    def history(self) -> History:
        return History(save=self._remember)

    @cached_property
    def lookups(self) -> Lookups:
        return Lookups(self.tools, self.send, self.trace)

    async def _remember(self, message: Message) -> None:
        args = self.session.conversation, self.history.turn, message
        if message["role"] == "started":
            # After a crash, only this says that the write may have happened.
            await self.writes.now(conversations.remember, *args)
        else:
            self.writes.later(conversations.remember, *args)

    async def recheck(self) -> None:
        """Raise `IdentityChanged`, or set `stop`, if the model's answer is not wanted any more."""
        await rechecks.refresh(self.session)
        conversation = self.session.conversation
        asked = conversation.answering == self.id and conversation.stop_asked
        if asked or conversation.handler != Conversation.Handler.CLERK:
            self.stop.set()

    async def show(self, frame: Frame, **unstored: object) -> None:
        """Add a frame to the transcript and send it. Only this socket gets `unstored`."""
        await self.session.deliver({**await self.writes.now(self.record, frame), **unstored})

    def record(self, frame: Frame) -> Frame:
        stored = conversations.record(self.session.conversation, {**frame, "turn": str(self.id)})
        self.shown.append(stored)
        return stored

    def tool(self, name: str) -> Tool:
        if tool := self.tools.get(name):
            return tool
        other = runtime.site().toolbox.get(name)
        if other and not runtime.is_for_staff(other) and self.session.visitor.user is None:
            raise SignInNeeded(_("Please sign in to do that. This conversation will be kept."))
        raise NotFound(_("That is not something you can do here."))

    async def run(
        self, tool: Tool, arguments: Arguments, headers: Mapping[str, str] | None = None
    ) -> Result:
        """Make a call as the visitor, and trace it."""
        with self.trace.calling(tool, tool.hide_secrets(arguments)) as span:
            return span.answer(await self.send(tool, arguments, headers))

    async def send(
        self, tool: Tool, arguments: Arguments, headers: Mapping[str, str] | None = None
    ) -> Result:
        send = sender(self.session.caller, runtime.calls())
        conversation, files = self.session.conversation, list(uploads.handles(tool, arguments))
        try:
            if files:
                arguments = await runtime.calls().run(
                    uploads.attached, conversation, tool, arguments
                )
            async with self._threads:
                result = await tool.call(arguments, send=send, headers=headers)
        except (InvalidCall, NotFound) as invalid:
            # While an approval waits, its schema can change and its file can go.
            return Result(ok=False, data=str(invalid), status=400)
        if files and result.ok and tool.effect is not Effect.READ:
            self.writes.later(uploads.forget, conversation, files)
        return result

    async def announce(self, tool: Tool, arguments: Arguments, *, ahead: bool = False) -> None:
        # What was only read ahead is no answer yet: if the model fails, guided mode owes one.
        self.acted |= not ahead
        if tool.name not in self._read_ahead:
            await self._send_call(tool, arguments)

    async def _send_call(self, tool: Tool, arguments: Arguments) -> None:
        frame = {"type": "tool_call", "tool": tool.name, "title": tool.title}
        await self.session.send({**frame, "arguments": tool.hide_secrets(arguments)})

    async def show_result(
        self, tool: Tool, arguments: Arguments, result: Result, *, ahead: bool = False
    ) -> None:
        if earlier := self._read_ahead.get(tool.name):
            if (earlier.ok, earlier.data) == (result.ok, result.data):
                return
            await self._send_call(tool, arguments)
        if ahead:
            self._read_ahead[tool.name] = result
        known = Known()
        if result.ok and not tool.card:
            known = await self.lookups.in_result(tool, cards.rows_to_draw(result))
        html = await runtime.records.run(
            cards.result, tool, arguments, result, self.session.visitor, self.tools, known
        )
        frame: Frame = {"type": "tool_result", "tool": tool.name, "title": tool.title}
        if tool.text in arguments and shapes.rows(result.data) == []:
            frame["code"] = "nothing_found"
        frame |= {"effect": tool.effect, "ok": result.ok, "step": self.step, "html": html}
        await self.show(frame, data=result.data, status=result.status)

    async def propose(
        self, tool: Tool, arguments: Arguments, preview: Result | None, call_id: str = ""
    ) -> None:
        self.acted = True
        conversation, host = self.session.conversation, self.session.visitor.host
        known = Known() if preview else await self.lookups.names(tool, arguments)
        approval = await runtime.records.run(
            approvals.draft, conversation, tool, arguments, preview, known, call_id, host
        )
        frame = await self.writes.now(approvals.propose, approval, tool.title, self.id)
        await self.session.deliver(frame)

    async def preview(self, tool: Tool, arguments: Arguments) -> Result | None:
        if not (preview := self.tools.preview_of(tool)):
            return None
        with self.trace.calling(preview, tool.hide_secrets(arguments), is_preview=True) as span:
            return span.answer(await self.send(preview, arguments))

    async def note(self, message: str, **fields: str) -> None:
        await self.show({"type": "notice", **fields, "message": message})
