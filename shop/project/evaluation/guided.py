"""What guided mode did in a turn, as the events that a model's turn is scored by."""

from collections.abc import Iterator, Sequence
from typing import Any

from agentcore import (
    ApprovalNeeded,
    Event,
    Fault,
    Feedback,
    Replied,
    Result,
    Toolbox,
    ToolResult,
    Usage,
    dumps,
)
from chat.conversations import Frame

FORM = Fault("", "Its form was opened, for the person to fill in.")


def events(frames: Sequence[Frame], tools: Toolbox) -> Iterator[Event]:
    arguments: dict[str, Any] = {}
    for number, frame in enumerate(frames):
        kind, key = frame["type"], str(number)
        if kind in ("tool_call", "approval"):
            arguments = frame["arguments"]
        if kind == "notice":
            yield Replied({"role": "assistant", "text": frame["message"]}, Usage(), 0, 0)
        if kind not in ("tool_result", "approval", "form"):
            continue
        tool, written = tools[frame["tool"]], "a form" if kind == "form" else dumps(arguments)
        call: Any = {"id": key, "name": tool.name, "arguments": written}
        yield Replied({"role": "assistant", "text": "", "calls": [call]}, Usage(), 0, 0)
        if kind == "form":
            yield Feedback(key, tool.name, (FORM,))
        elif kind == "approval":
            yield ApprovalNeeded(key, tool, arguments)
        else:
            result = Result(frame["ok"], frame["data"], frame["status"])
            yield ToolResult(key, tool, arguments, result, 0)
