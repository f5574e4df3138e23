"""A model that plays a task's customer. It sees what the widget would show, and nothing else."""

from collections.abc import Iterator, Sequence

from agentcore import Model, ModelError
from agentcore.history import UserMessage
from agentcore.models.wire import Prompt, Said
from agentcore.names import clip
from chat.conversations import Frame
from shop.sales.descriptions import plain

APPROVE, STOP = "###APPROVE###", "###STOP###"
CARD_CHARACTERS = 3_000
INSTRUCTIONS = f"""\
You are a customer in an online shop's chat, and you are already signed in. Write only your own \
next message, briefly and in your own words. Follow the scenario. Tell its facts as they are \
needed rather than all at once, and invent none: if it does not say, you do not know.
The shop calls a gift card your "deposit".
A card marked [Approval] asks you to confirm an action, and nothing happens unless you do. If it \
is what you want, reply with just {APPROVE}. If not, say what should be different.
When all that you came for is done, or cannot be done, reply with just {STOP}.

Scenario:
"""


class Customer:
    def __init__(self, model: Model, scenario: str, frames: Sequence[Frame]) -> None:
        """`frames` is the list to which the chat adds what it sends."""
        self._model, self._instructions, self._frames = model, INSTRUCTIONS + scenario, frames
        self._messages: list[Said] = []
        self._seen = 0
        self._objection = ""

    async def speak(self) -> str:
        """The next message, or nothing if the customer leaves."""
        words, self._objection = self._objection or await self._answer(), ""
        if APPROVE in words:
            # The clerk asked in words, and there is no button to press.
            return "Yes."
        return "" if STOP in words else words

    async def approves(self, card: Frame) -> bool:
        words = await self._answer(f"[Approval] {_text(card)}")
        self._objection = "" if APPROVE in words else words
        return APPROVE in words

    async def _answer(self, *more: str) -> str:
        news, self._seen = self._frames[self._seen :], len(self._frames)
        screen = "\n".join([*_shown(news), *more])
        screen = screen or ("(No answer.)" if self._messages else "Hello! How can I help?")
        self._messages.append(UserMessage(role="user", text=screen, turn=len(self._messages)))
        try:
            reply = await self._model.reply(Prompt(self._instructions, self._messages))
        except ModelError as error:
            error.args = (f"The customer's model failed. {error}",)
            raise
        self._messages.append(reply.message)
        return reply.text.strip() or STOP


def _shown(frames: Sequence[Frame]) -> Iterator[str]:
    for frame in frames:
        if frame["type"] == "reply":
            yield frame["text"]
        elif frame["type"] == "tool_result":
            yield f"[Card] {_text(frame)}"
        elif frame["type"] == "notice":
            yield f"[Notice] {frame['message']}"


def _text(frame: Frame) -> str:
    return clip(plain(frame["html"].replace("<", " <")), CARD_CHARACTERS)
