"""A conversation as a list of JSON objects, which only ever grows at its end."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NotRequired, TypedDict, get_args

from agentcore.cancelling import finish_despite_cancel
from agentcore.errors import AgentError
from agentcore.summary import RESULT_BYTES, summarise
from agentcore.tool import Arguments, Result, Tool


class Call(TypedDict):
    id: str
    name: str
    arguments: str
    """JSON text, as the model wrote it."""
    cut: NotRequired[bool]
    """The reply hit its length limit inside this call."""
    echo: NotRequired[dict[str, Any]]
    """Fields that the provider wants back, such as a thought signature."""
    ahead: NotRequired[bool]
    """The host made it, before the model was asked."""
    written: NotRequired[bool]
    """It was found among the model's words."""


class OfferedTools(TypedDict):
    """The names of the tools that the model sees, in order, and of those that it sees in brief."""

    tools: list[str]
    brief: list[str]


class UserMessage(TypedDict):
    role: Literal["user"]
    text: str
    turn: int
    context: NotRequired[str]
    pictures: NotRequired[list[str]]
    """URLs, or names that `Host.picture` knows."""
    offer: NotRequired[OfferedTools]


class AssistantMessage(TypedDict):
    role: Literal["assistant"]
    text: str
    calls: NotRequired[list[Call]]
    model: NotRequired[str]
    echo: NotRequired[dict[str, Any]]


class ResultMessage(TypedDict):
    role: Literal["result"]
    id: str
    ok: bool
    content: str
    """The model's copy of the result."""
    offer: NotRequired[OfferedTools]


class WaitingMessage(TypedDict):
    """A call that waits for approval, with the exact arguments that would run."""

    role: Literal["waiting"]
    id: str
    name: str
    arguments: Arguments


class StartedMessage(TypedDict):
    """A write has begun. With no result after it, its outcome is unknown."""

    role: Literal["started"]
    id: str


class ActionMessage(TypedDict):
    """A call that the user made with no model, by a button or a form."""

    role: Literal["action"]
    id: str
    turn: int
    name: str
    arguments: Arguments
    ok: bool
    content: str


Message = (
    UserMessage | AssistantMessage | ResultMessage | WaitingMessage | StartedMessage | ActionMessage
)

WITHDRAWN = "Not run: the user moved on first."
UNKNOWN = "Interrupted while running. It may or may not have happened: check before trying again."


def new_call_id() -> str:
    # Nine letters and digits is the one form that every provider takes.
    return secrets.token_hex(5)[:9]


_NEEDED = {
    get_args(kind.__annotations__["role"])[0]: kind.__required_keys__ for kind in get_args(Message)
}


def _checked(message: Message) -> Message:
    """A list in a provider's format, or JSON that is still text, would fail far from its cause."""
    needed = _NEEDED.get(message.get("role")) if isinstance(message, dict) else None
    if needed is None:
        raise AgentError(f"A history's message is a dict whose role is one of {[*_NEEDED]}.")
    if missing := sorted(needed - message.keys()):
        raise AgentError(f"A history's {message['role']} message needs {', '.join(missing)}.")
    return message


class History:
    """The messages of one conversation. `json.dumps(history.messages)` stores it.

    `save` is awaited with each new message before the loop goes on. To resume a long
    conversation it is enough to load its end: the last `Limits.turns` turns, or any tail that
    includes the latest user message.
    """

    def __init__(
        self,
        messages: Iterable[Message] = (),
        *,
        save: Callable[[Message], Awaitable[object]] | None = None,
    ) -> None:
        self.messages = [_checked(message) for message in messages]
        self._save = save

    async def add(self, message: Message) -> None:
        self.messages.append(message)
        if self._save:
            saving = asyncio.ensure_future(self._save(message))
            cancelled = await finish_despite_cancel(saving)
            saving.result()
            if cancelled:
                raise cancelled

    async def say(
        self,
        text: str,
        *,
        context: str = "",
        offer: OfferedTools | None = None,
        pictures: Sequence[str] = (),
    ) -> None:
        """Add the user's message, and withdraw the calls that were still open."""
        await self.withdraw()
        message = UserMessage(role="user", text=text, turn=self.turn + 1)
        if context:
            message["context"] = context
        if pictures:
            message["pictures"] = list(pictures)
        if offer:
            message["offer"] = offer
        await self.add(message)

    async def record(
        self, tool: Tool, arguments: Arguments, result: Result, *, limit: int = RESULT_BYTES
    ) -> None:
        """Add a call that the user made with no model, so that the model knows of it later."""
        await self.add(
            ActionMessage(
                role="action",
                id=new_call_id(),
                turn=self.turn + 1,
                name=tool.name,
                arguments=tool.hide_secrets(arguments),
                ok=result.ok,
                content=summarise(result, omit=tool.omit, limit=limit),
            )
        )

    async def settle(
        self, call_id: str, content: str, *, ok: bool = False, offer: OfferedTools | None = None
    ) -> None:
        """Give an open call its result, without asking the model anything. See `summarise`."""
        message = ResultMessage(role="result", id=call_id, ok=ok, content=content)
        if offer:
            message["offer"] = offer
        await self.add(message)

    async def settle_unknown(self, call_id: str) -> None:
        """Say that a call was interrupted, and may or may not have happened."""
        await self.settle(call_id, UNKNOWN)

    async def withdraw(self, reason: str = WITHDRAWN) -> None:
        """Give every open call a result that says it was not run, or that nobody knows."""
        for call in self.open_calls:
            await self.settle(call["id"], UNKNOWN if self.has_started(call["id"]) else reason)

    @property
    def turn(self) -> int:
        for message in reversed(self.messages):
            if message["role"] == "user" or message["role"] == "action":
                return int(message["turn"])
        return 0

    @property
    def offer(self) -> OfferedTools:
        holders = (
            m for m in reversed(self.messages) if m["role"] == "user" or m["role"] == "result"
        )
        return next(
            filter(None, (m.get("offer") for m in holders)), OfferedTools(tools=[], brief=[])
        )

    @property
    def open_calls(self) -> list[Call]:
        """The calls of the model's last reply that have no result yet."""
        calls, since = self._last_reply()
        settled = {message["id"] for message in since if message["role"] == "result"}
        return [call for call in calls if call["id"] not in settled]

    @property
    def waiting(self) -> list[WaitingMessage]:
        """The open calls that wait for approval."""
        unsettled = {call["id"] for call in self.open_calls}
        since = self._last_reply()[1]
        return [m for m in since if m["role"] == "waiting" and m["id"] in unsettled]

    @property
    def is_answered(self) -> bool:
        """Whether the model has nothing left to respond to."""
        for message in reversed(self.messages):
            if message["role"] != "action":
                return message["role"] == "assistant" and "calls" not in message
        return True

    def call_ids(self, turns: int) -> set[str]:
        """The ids of the calls in the latest `turns` turns."""
        ids: set[str] = set()
        for message in reversed(self.messages):
            if message["role"] == "assistant":
                ids.update(call["id"] for call in message.get("calls", ()))
            elif message["role"] == "user" and not (turns := turns - 1):
                break
        return ids

    def results(self) -> Iterator[tuple[str, str]]:
        """The tool's name and the model's copy, for each call that succeeded."""
        names: dict[str, str] = {}
        for message in self.messages:
            if message["role"] == "assistant":
                names |= {call["id"]: call["name"] for call in message.get("calls", ())}
            elif message["role"] == "result" and message["ok"]:
                yield names.get(message["id"], ""), message["content"]
            elif message["role"] == "action" and message["ok"]:
                yield message["name"], message["content"]

    def has_started(self, call_id: str) -> bool:
        return {"role": "started", "id": call_id} in self._last_reply()[1]

    def _last_reply(self) -> tuple[list[Call], list[Message]]:
        for index in range(len(self.messages) - 1, -1, -1):
            message = self.messages[index]
            if message["role"] == "assistant":
                return message.get("calls", []), self.messages[index + 1 :]
        return [], []
