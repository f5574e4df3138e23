"""What a scripted model was asked."""

import contextlib
import itertools
import json
import threading
from dataclasses import dataclass, field
from typing import Any


@dataclass
class ModelRequest:
    path: str
    headers: dict[str, str]
    """By lower-case name."""
    body: dict[str, Any]
    size: int
    """Of the body, in bytes."""
    left: threading.Event = field(default_factory=threading.Event, repr=False)
    """Set when the client hung up before the reply's end."""

    @property
    def api(self) -> str:
        return "responses" if self.path.endswith("/responses") else "chat"

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The definitions of the tools on offer."""
        return [tool.get("function", tool) for tool in self.body.get("tools", ())]

    @property
    def tools(self) -> list[str]:
        return [function["name"] for function in self.functions]

    @property
    def messages(self) -> list[dict[str, Any]]:
        """In the shape of Chat Completions, whichever API was used."""
        if self.api == "chat":
            return list(self.body["messages"])
        messages = [{"role": "system", "content": self.body.get("instructions", "")}]
        for item in self.body["input"]:
            if item.get("type") == "function_call":
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                function = {"name": item["name"], "arguments": item["arguments"]}
                messages[-1].setdefault("tool_calls", []).append(
                    {"id": item["call_id"], "function": function}
                )
            elif item.get("type") == "function_call_output":
                messages.append(
                    {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
                )
            elif "role" in item:
                messages.append(dict(item))
        return messages

    @property
    def instructions(self) -> str:
        return str(self.messages[0]["content"])

    @property
    def user(self) -> str:
        """The latest user message, with any context that was added to it."""
        content = [m["content"] for m in self.messages if m["role"] == "user"][-1]
        return str(content[0]["text"] if isinstance(content, list) else content)

    @property
    def pictures(self) -> list[str]:
        """The URLs of all the pictures that were sent."""
        lists = [m["content"] for m in self.messages if isinstance(m["content"], list)]
        found = [part["image_url"] for parts in lists for part in parts if "image_url" in part]
        return [each["url"] if self.api == "chat" else each for each in found]

    @property
    def results(self) -> list[Any]:
        """The tool results that end the request, decoded where they are JSON."""
        latest = itertools.takewhile(lambda m: m["role"] == "tool", reversed(self.messages))
        return [_decoded(message["content"]) for message in latest][::-1]

    @property
    def result(self) -> Any:
        return self.results[-1]


def _decoded(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return text
