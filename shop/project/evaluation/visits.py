"""One person's conversation with the real chat, with no socket between."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, Self

from django.test import Client

from agentcore import (
    AgentError,
    ApprovalNeeded,
    Arguments,
    Event,
    Model,
    ModelError,
    Replied,
    Result,
    Retrying,
    Text,
    Toolbox,
    ToolResult,
    dumps,
)
from agentcore.drf import Caller, sender
from agentcore.evaluation import Absent, Setup, Watcher
from chat.conversations import Frame
from chat.core import runtime, visitors
from chat.core.errors import Refusal
from chat.core.visitors import Visitor
from chat.models import Conversation
from chat.turns import admission, dispatch
from chat.turns.session import ChatSession
from chat.websocket import parsing
from shop.accounts.models import User
from shop.jobs import services as jobs
from shop.project.evaluation import guided

#: For one message. Each approval starts the model's steps afresh, so they alone set no end.
MAX_APPROVALS = 12


class Visit:
    """A `Session` whose tools, instructions, previews and approvals are all the chat's own."""

    def __init__(
        self,
        caller: Caller,
        visitor: Visitor,
        conversation: Conversation,
        toolbox: Toolbox,
        setup: Setup,
    ) -> None:
        self.toolbox = toolbox
        self._model = _Telling(setup.model)
        self.frames: list[Frame] = []
        """All that the chat has sent."""
        self.approves: Callable[[Frame], Awaitable[bool]] = _always
        """Asked about each approval card. A no ends `say`, and the next message withdraws it."""
        self._session = ChatSession(
            caller,
            visitor,
            conversation,
            self._receive,
            model=self._model,
            instructions=setup.instructions,
            is_guided=isinstance(setup.model, Absent),
        )

    @classmethod
    def begin(cls, user: User | None, setup: Setup, *, for_staff: bool = False) -> Self:
        """As the widget does, in a browser that is signed in as `user`."""
        browser = Client()
        if user:
            browser.force_login(user)
        cookies = {name: morsel.value for name, morsel in browser.cookies.items()}
        caller = Caller({"host": "localhost"}, cookies, address="127.0.0.1")
        visitor = admission.identify(caller, starting=True)
        conversation = admission.enter(caller, visitor, "", for_staff)
        toolbox = visitors.tools_for(caller, for_staff=for_staff)
        return cls(caller, visitor, conversation, toolbox, setup)

    @property
    def is_with_staff(self) -> bool:
        return self._session.conversation.handler != Conversation.Handler.CLERK

    async def say(self, text: str, watch: Watcher) -> None:
        proposed: deque[ApprovalNeeded] = deque()

        def note(event: Event) -> None:
            if isinstance(event, ApprovalNeeded):
                proposed.append(event)
            watch(event)

        self._session.watch = note
        answer = await self._take(type="message", text=text)
        for event in guided.events(answer, self.toolbox) if self._session.is_guided else ():
            note(event)
        cards, approved = deque(_of(answer, "approval")), 0
        while cards and not self.is_with_staff and not _of(answer, "error"):
            if not await self.approves(cards[0]):
                break
            if (approved := approved + 1) > MAX_APPROVALS:
                raise AgentError(f"The model asked for more than {MAX_APPROVALS} approvals.")
            card, request = cards.popleft(), proposed.popleft()
            answer = await self._take(type="approve", id=card["id"])
            if results := _of(answer, "tool_result"):
                # The chat runs an approved call itself, so the loop has no event for it.
                result = Result(results[0]["ok"], results[0]["data"], results[0]["status"])
                watch(ToolResult(request.id, request.tool, request.arguments, result, 0))
                cards += _of(answer, "approval")
            else:
                # An earlier call changed what this card showed, so the chat asks again.
                cards.extendleft(_of(answer, "approval"))
                proposed.appendleft(request)
        if errors := _of(answer, "error"):
            raise self._model.failure or AgentError(errors[0]["message"])
        await runtime.records.run(jobs.sweep)

    async def call(self, tool: str, arguments: Arguments) -> Result:
        send = sender(self._session.caller, runtime.calls())
        return await self.toolbox[tool].call(arguments, send=send)

    async def _take(self, **fields: str) -> list[Frame]:
        start, self._model.failure = len(self.frames), None
        try:
            await dispatch.take(self._session, parsing.parse(dumps(fields)), asyncio.Event())
        except Refusal as refusal:
            raise AgentError(str(refusal)) from None
        return self.frames[start:]

    async def _receive(self, frame: Frame) -> None:
        self.frames.append(frame)


class _Telling(Model):
    """Keeps a model's failure, whose cause the chat does not show to a customer."""

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))
        self._real = model
        self.failure: ModelError | None = None

    async def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[Text | Retrying | Replied]:
        try:
            async with aclosing(self._real.stream(*args, **kwargs)) as events:
                async for event in events:
                    yield event
        except ModelError as error:
            self.failure = error
            raise


async def _always(card: Frame) -> bool:
    return True


def _of(received: list[Frame], kind: str) -> list[Frame]:
    return [frame for frame in received if frame["type"] == kind]
