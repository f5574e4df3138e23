"""One real tool call, to find out whether a model is usable and, if not, why."""

import copy

from agentcore.errors import InvalidCall, NoToolSupport
from agentcore.events import Replied
from agentcore.history import UserMessage
from agentcore.models.model import Model
from agentcore.models.wire import Prompt
from agentcore.names import clip
from agentcore.sources.functions import from_function


def get_weather(city: str) -> None:
    """Get the current weather in a city."""


async def check_model(model: Model) -> Replied:
    """Ask for one tool call. Raises a `ModelError` whose `fault` and message say what to fix.

    The fallback is left out, or it would hide the fault. Check it with a call of its own.
    """
    alone = copy.copy(model)
    alone.fallback = None
    tool = from_function(get_weather)
    # The words ask for the call, because llama.cpp ignores a named `tool_choice`.
    question = UserMessage(role="user", text="What is the weather in Paris?", turn=1)
    reply = await alone.reply(Prompt("Answer by calling a tool.", [question], [tool]))
    if not reply.calls or reply.calls[0]["name"] != tool.name:
        raise NoToolSupport(
            f"{model.name} answered without calling the tool: {clip(reply.text, 120)!r}. "
            "Choose a model that supports tools, or start its server with tool calls on."
        )
    try:
        tool.check(reply.calls[0]["arguments"])
    except InvalidCall as error:
        raise NoToolSupport(f"{model.name} wrote an unusable tool call. {error}") from None
    return reply
