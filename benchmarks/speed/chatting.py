"""A visitor at the chat's socket, who connects as the widget does."""

import json
import math
import time
from dataclasses import dataclass, field
from itertools import pairwise

from websockets.asyncio.client import ClientConnection, connect

_KINDS = [
    *("blue", "cheap", "warm", "small", "wooden", "linen", "black", "light", "sturdy", "plain"),
    *("red", "large"),
]
_THINGS = [
    *("shirts", "desk lamps", "walking boots", "teapots", "gifts", "socks", "backpacks"),
    *("notebooks", "mugs", "jackets", "blankets", "headphones", "frying pans", "hats", "candles"),
    *("water bottles", "toys", "scarves", "cushions", "pens", "towels", "bowls", "umbrellas"),
    *("gloves", "plant pots", "wallets", "knives", "slippers", "vases", "rugs", "chairs"),
]
_WISHES = [
    "I need {}",
    "Do you sell {}?",
    "Show me {} that are in stock",
    "Help me choose {}",
    "{} under 50",
    "I'm looking for {} for my sister",
    "{}",
]


def message(number: int) -> str:
    """None of the first 372 asks for the same thing, so no work for one can serve another."""
    wish, kind, thing = (each[number % len(each)] for each in (_WISHES, _KINDS, _THINGS))
    return wish.format(f"{kind} {thing}")


@dataclass
class Answer:
    seconds: float = 0
    errors: int = 0
    first_card: float = math.inf
    #: When each piece of text came.
    arrivals: list[float] = field(default_factory=list)

    @property
    def longest_gap(self) -> float:
        return max(later - earlier for earlier, later in pairwise(self.arrivals))


async def join(host: str, cookie: str) -> ClientConnection:
    headers = {"Cookie": cookie, "Origin": f"http://{host}"}
    socket = await connect(
        f"ws://{host}/ws/chat/?html=live", additional_headers=headers, proxy=None, open_timeout=60
    )
    assert json.loads(await socket.recv())["type"] == "ready"
    return socket


async def ask(socket: ClientConnection, text: str) -> Answer:
    """A turn that has not run its tool, or has no text from the model, counts as an error."""
    answer, began = Answer(), time.perf_counter()
    await socket.send(json.dumps({"type": "message", "text": text}))
    while (frame := json.loads(await socket.recv()))["type"] != "done":
        if frame["type"] == "text":
            answer.arrivals.append(time.perf_counter())
        answer.errors += frame["type"] == "error"
        if frame["type"] == "tool_result" and frame["ok"]:
            answer.first_card = min(answer.first_card, time.perf_counter() - began)
    answer.seconds = time.perf_counter() - began
    answer.errors += answer.first_card == math.inf or not answer.arrivals
    return answer
