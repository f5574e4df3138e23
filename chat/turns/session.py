"""One client's connection to a conversation: who it is, and how frames reach them."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone

from agentcore import Event, Model
from agentcore.drf import (
    Caller,
    IdentityChanged,
)
from chat import conversations
from chat.budgets import rates
from chat.conversations import Frame
from chat.core import broadcast, runtime, visitors
from chat.core.errors import Refusal
from chat.core.mail import email_of
from chat.core.visitors import Visitor
from chat.display import disclosure
from chat.models import Approval, Conversation
from chat.turns import approvals, feedback


async def _to_nobody(frame: Frame) -> None:
    """What is kept still reaches the transcript."""


@dataclass
class ChatSession:
    caller: Caller
    visitor: Visitor
    conversation: Conversation
    send: Callable[[Frame], Awaitable[None]] = _to_nobody
    channel: str = ""
    live_html: bool = False
    """The client wants a reply rendered while it streams, and not only at its end."""
    model: Model | None = None
    instructions: str | None = None
    """These two stand in for the site's own, for a program that compares them."""
    is_guided: bool = False
    """No model is asked, even if the site has one."""
    watch: Callable[[Event], None] = lambda _event: None
    """Called with each of the loop's events, before it is shown."""
    since: datetime = field(default_factory=timezone.now)
    let_pass: Callable[[bool], None] = lambda _may: None
    """Told whether the turn only waits for a model, so that frames behind it may go ahead."""
    _others: list[Conversation] = field(default_factory=list)
    _caught_up_to: int = 0
    _sent: set[int] = field(default_factory=set)

    async def offer_staff(self) -> None:
        if not self.visitor.read_only:
            await self.deliver(await runtime.records.run(feedback.offer_staff, self.conversation))

    async def deliver(self, frame: Frame | None) -> None:
        """Send a frame that is already in the transcript, and tell the other tabs."""
        if frame is None:
            return
        self._sent.add(frame["seq"])
        await self.send(frame)
        await broadcast.notify(self.conversation, self.channel)

    async def greet(self, after: int) -> bool:
        """Send `ready`, and say whether an approved call has been left with no result."""
        entries, asking, is_running = await runtime.records.run(self._so_far, after)
        mode, told = await runtime.records.run(lambda: (disclosure.mode(), disclosure.text()))
        self._caught_up_to = entries[-1]["seq"] if entries else after
        await self.send(
            {
                **self.state(),
                "type": "ready",
                "conversation": str(self.conversation.pk),
                "mode": mode,
                "disclosure": told,
                "seen": self.conversation.seen,
                "signed_in": self.visitor.user is not None,
                "person": self.visitor.mark,
                "transcript": entries,
            }
        )
        for frame in asking:
            await self.send(frame)
        return is_running

    def _so_far(self, after: int) -> tuple[list[Frame], list[Frame], bool]:
        self.conversation = conversations.find(self.visitor, self.conversation.pk)
        conversations.end_abandoned(self.conversation)
        self._others = conversations.awaited(self.visitor, self.conversation)
        entries = conversations.transcript(self.conversation, after)
        unsettled = approvals.unsettled(self.conversation)
        waiting = [each for each in unsettled if each.state == Approval.State.WAITING]
        return entries, [*map(approvals.asking, waiting)], len(waiting) < len(unsettled)

    def reload(self) -> None:
        [stored] = conversations.reloaded([self.conversation])
        if stored is None:
            raise conversations.gone()
        self.conversation = stored

    def confirm(self) -> None:
        """Raise `IdentityChanged` unless the same person is there. Then nothing more is sent."""
        try:
            visitors.recheck(self.caller, for_staff=self.conversation.for_staff)
        except IdentityChanged:
            self.send = _to_nobody
            raise

    def stop_answer(self) -> None:
        """Stop the model, whichever socket or worker is asking it."""
        # A `cancel` gets no answer. The next frame is told of whatever is wrong.
        with contextlib.suppress(Refusal):
            rates.count_action(self.visitor)
            self.reload()
            conversations.ask_to_stop(self.conversation)

    async def catch_up(self) -> None:
        """Send what other tabs and staff have added, if the visitor is still the same person."""

        def news() -> list[Frame]:
            self.confirm()
            self.reload()
            conversations.end_abandoned(self.conversation)
            self._others = conversations.awaited(self.visitor, self.conversation)
            return conversations.transcript(self.conversation, self._caught_up_to)

        for frame in await runtime.records.run(news):
            self._caught_up_to = frame["seq"]
            if frame["seq"] not in self._sent:
                await self.send({**frame, "replayed": True})
        self._sent = {seq for seq in self._sent if seq > self._caught_up_to}
        await self.send(self.state())

    def state(self) -> Frame:
        conversation, user = self.conversation, self.visitor.user
        return {
            "type": "state",
            "handler": conversation.handler,
            "busy": conversation.busy,
            "email": email_of(user) if user else conversation.email,
            "others_awaited": len(self._others),
            "others_unread": sum(each.is_unread for each in self._others),
        }
