"""A conversation on standard input and output."""

import asyncio
import contextlib
import re
import sys
import threading
from collections.abc import AsyncGenerator

from agentcore.agent import Agent
from agentcore.errors import ModelError
from agentcore.events import (
    ApprovalNeeded,
    Done,
    Event,
    Feedback,
    Retrying,
    Text,
    ToolCall,
    ToolResult,
)
from agentcore.jsontext import dumps
from agentcore.names import clip
from agentcore.summary import summarise

# A model or an API could otherwise redraw the screen, and with it the call being approved.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


async def converse(agent: Agent) -> bool:
    """Talk until the input ends, asking before each call that needs approval.

    Returns whether the model answered every message.
    """
    is_well = True
    while (text := await _ask("> ")) is not None:
        try:
            if text.strip():
                await _show(agent.run(text))
            while waiting := agent.history.waiting:
                answer = await _ask(
                    f"Run {waiting[0]['name']} {dumps(waiting[0]['arguments'])}? [y/N] "
                )
                is_yes = (answer or "").strip().lower() in ("y", "yes")
                await _show(agent.resume({waiting[0]["id"]: is_yes}))
        except ModelError as error:
            print(printable(str(error)), file=sys.stderr)
            is_well = False
    return is_well


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


async def _show(events: AsyncGenerator[Event]) -> None:
    in_line = False
    async with contextlib.aclosing(events):
        async for event in events:
            if isinstance(event, Text):
                print(printable(event.delta), end="", flush=True)
            elif in_line:
                print()
            in_line = isinstance(event, Text)
            if line := _line(event):
                print(f"  {printable(line)}", flush=True)


def _line(event: Event) -> str:
    match event:
        case ToolCall(tool=tool, arguments=arguments):
            return f"{tool.name} {clip(dumps(arguments), 200)}"
        case ToolResult(result=result):
            return f"  {'ok' if result.ok else 'failed'}: {summarise(result, limit=200)}"
        case Feedback(name=name, faults=faults):
            return f"{name} was not run: {clip('; '.join(map(str, faults)), 200)}"
        case ApprovalNeeded(tool=tool, preview=preview) if preview:
            return f"{tool.name} would do this: {dumps(preview.data)}"
        case Retrying(reason=reason):
            return f"{reason} Trying again."
        case Done(reason=reason) if reason not in ("answered", "approval"):
            return f"Stopped at the limit of {reason}."
    return ""


async def _ask(prompt: str) -> str | None:
    """A line of input, or None at its end."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        line = None
        with contextlib.suppress(EOFError):
            line = input(printable(prompt))
        loop.call_soon_threadsafe(lines.put_nowait, line)

    # Not the loop's own threads: Ctrl-C would wait for them, and so for a line.
    threading.Thread(target=read, daemon=True).start()
    return await lines.get()
