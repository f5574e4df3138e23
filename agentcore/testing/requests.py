"""What a scripted model was asked."""

import contextlib
import itertools
import json
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}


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
        return APIS[self.path]

    @property
    def functions(self) -> list[dict[str, Any]]:
        """The definitions of the tools on offer."""
        tools = self.body.get("tools", ())
        if self.api == "messages":
            return [{**tool, "parameters": tool["input_schema"]} for tool in tools]
        return [tool.get("function", tool) for tool in tools]

    @property
    def tools(self) -> list[str]:
        return [function["name"] for function in self.functions]

    @property
    def messages(self) -> list[dict[str, Any]]:
        """In the shape of Chat Completions, whichever API was used."""
        if self.api == "chat":
            return list(self.body["messages"])
        return _from_responses(self.body) if self.api == "responses" else _from_claude(self.body)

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


def _from_responses(body: dict[str, Any]) -> list[dict[str, Any]]:
    messages = [{"role": "system", "content": body.get("instructions", "")}]
    for item in body["input"]:
        if item.get("type") == "function_call":
            _add_call(messages, item["call_id"], item["name"], item["arguments"])
        elif item.get("type") == "function_call_output":
            messages.append(_result(item["call_id"], item["output"]))
        elif "role" in item:
            messages.append(dict(item))
    return messages


def _from_claude(body: dict[str, Any]) -> list[dict[str, Any]]:
    instructions = "".join(part["text"] for part in body["system"])
    messages: list[dict[str, Any]] = [{"role": "system", "content": instructions}]
    for message in body["messages"]:
        blocks = defaultdict(list)
        for block in message["content"]:
            blocks[block["type"]].append(block)
        messages += [
            _result(each["tool_use_id"], each["content"]) for each in blocks["tool_result"]
        ]
        text = "".join(block["text"] for block in blocks["text"])
        parts = [{"image_url": _url(block["source"])} for block in blocks["image"]]
        if text or parts:
            content = [{"type": "text", "text": text}, *parts] if parts else text
            messages.append({"role": message["role"], "content": content})
        for block in blocks["tool_use"]:
            _add_call(messages, block["id"], block["name"], json.dumps(block["input"]))
    return messages


def _url(source: dict[str, str]) -> str:
    return source.get("url") or f"data:{source['media_type']};base64,{source['data']}"


def _add_call(messages: list[dict[str, Any]], call_id: str, name: str, arguments: str) -> None:
    if messages[-1]["role"] != "assistant":
        messages.append({"role": "assistant", "content": None})
    function = {"name": name, "arguments": arguments}
    messages[-1].setdefault("tool_calls", []).append({"id": call_id, "function": function})


def _result(call_id: str, content: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call_id, "content": content}
