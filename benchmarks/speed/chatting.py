"""A visitor at the chat's socket, who connects as the widget does."""

import json
import time
from dataclasses import dataclass, field
from itertools import pairwise

from websockets.asyncio.client import ClientConnection, connect

_THINGS = ["a blue shirt", "a desk lamp", "walking boots", "a teapot", "a gift", "wool socks"]
_WISHES = ["I need {}", "Do you sell {}?", "Show me {} that is in stock", "Help me choose {}"]


def message(number: int) -> str:
    """No two are the same, so nothing that was worked out for one can serve another."""
    wish = _WISHES[number % len(_WISHES)].format(_THINGS[number % len(_THINGS)])
    return f"{wish} I can spend {1000 + number}."


@dataclass
class Answer:
    seconds: float = 0
    errors: int = 0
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
    answer, began, results = Answer(), time.perf_counter(), 0
    await socket.send(json.dumps({"type": "message", "text": text}))
    while (frame := json.loads(await socket.recv()))["type"] != "done":
        if frame["type"] == "text":
            answer.arrivals.append(time.perf_counter())
        answer.errors += frame["type"] == "error"
        results += frame["type"] == "tool_result" and frame["ok"]
    answer.seconds = time.perf_counter() - began
    answer.errors += not (results and answer.arrivals)
    return answer
