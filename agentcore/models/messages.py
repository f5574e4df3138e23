"""Anthropic's Messages format, with its prompt cache."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from agentcore.events import Usage
from agentcore.history import AssistantMessage, Call, ResultMessage, UserMessage
from agentcore.jsontext import encode
from agentcore.models.dialects import Dialect
from agentcore.models.wire import Prompt, Reply, sendable_arguments
from agentcore.names import tool_name

PATH = "/v1/messages"

Block = dict[str, Any]

_CACHED = {"cache_control": {"type": "ephemeral"}}
_NO_ARGUMENTS = {"type": "object", "properties": {}}
_NOTHING = {"type": "text", "text": "(Nothing was said.)"}  # A blank text is refused.
_CUT = ("max_tokens", "model_context_window_exceeded")
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def body(prompt: Prompt, model: str, dialect: Dialect, max_tokens: int) -> dict[str, Any]:
    system = [{"type": "text", "text": prompt.instructions}]
    tools = [_tool(dialect.function(tool)) for tool in prompt.tools]
    prefix = _Prefix(system, tools)
    messages: list[dict[str, Any]] = []
    for is_reply, run in groupby(prompt.messages, lambda said: said["role"] == "assistant"):
        content: list[Block] = []
        for said in run:
            if said["role"] == "assistant":
                content += _assistant(said, model, prefix.digest())
            else:
                content += _user(said) if said["role"] == "user" else [_result(said)]
        prefix.add(content := content or [_NOTHING])
        messages.append({"role": "assistant" if is_reply else "user", "content": content})

    # Four marks are allowed. The one where the last request ended is there because a mark looks
    # only 20 blocks back, which one reply of many calls can pass.
    asked = [message["content"] for message in messages if message["role"] == "user"]
    for blocks in filter(None, (tools, system, *asked[-2:])):
        blocks[-1] = blocks[-1] | _CACHED
    request: dict[str, Any] = {"model": model, "max_tokens": max_tokens, "stream": True}
    if tools:
        request["tools"] = tools
        if not prompt.may_call:
            request["tool_choice"] = {"type": "none"}
    return request | {"system": system, "messages": messages}


class _Prefix:
    """What came before a reply. Claude refuses its own thinking once any of that has changed.

    Here it does change: tools are found, and old results are shortened.
    """

    def __init__(self, *parts: Sequence[Block]) -> None:
        self._hash = hashlib.sha256()
        for blocks in parts:
            self.add(blocks)

    def add(self, blocks: Sequence[Block]) -> None:
        self._hash.update(encode([block | _CACHED for block in blocks]))  # Marks do not count.

    def digest(self) -> str:
        return self._hash.hexdigest()[:32]


def _tool(function: dict[str, Any]) -> Block:
    schema = function.get("parameters", _NO_ARGUMENTS)
    return {
        "name": function["name"],
        "description": function["description"],
        "input_schema": schema,
    }


def _text(text: str) -> list[Block]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _user(message: UserMessage) -> Iterator[Block]:
    for url in message.get("pictures", ()):
        source = {"type": "url", "url": url}
        if inline := re.match(r"data:([^;,]+);base64,", url):
            source = {"type": "base64", "media_type": inline[1], "data": url[inline.end() :]}
        yield {"type": "image", "source": source}
    yield from _text(message["text"])


def _result(message: ResultMessage) -> Block:
    block = {
        "type": "tool_result",
        "tool_use_id": _id(message["id"]),
        "content": message["content"],
    }
    return block if message["ok"] else block | {"is_error": True}


def _assistant(message: AssistantMessage, model: str, prefix: str) -> list[Block]:
    blocks = _text(message["text"]) + [
        {
            "type": "tool_use",
            "id": _id(call["id"]),
            "name": tool_name(call["name"]),
            "input": json.loads(sendable_arguments(call)),
        }
        for call in message.get("calls", ())
    ]
    echo = message.get("echo", {})
    if message.get("model") == model and echo.get("prefix") == prefix:
        for index, thought in echo["thinking"]:
            blocks.insert(index, dict(sorted(thought.items())))  # A database may reorder keys.
    return blocks


def _id(call_id: str) -> str:
    """Another provider may have made it, with signs that Claude refuses."""
    return re.sub(r"[^\w-]", "_", call_id, flags=re.ASCII)


def read(chunk: dict[str, Any], reply: Reply, slots: dict[Any, Any]) -> str:
    match chunk.get("type"):
        case "message_start":
            slots["usage"] = chunk["message"].get("usage") or {}
        case "content_block_start":
            slots[chunk["index"]] = _open(chunk["content_block"], chunk["index"], reply)
            return str(chunk["content_block"].get("text") or "")
        case "content_block_delta":
            return _extend(slots[chunk["index"]], chunk["delta"], reply)
        case "message_delta":
            reply.reason = chunk["delta"].get("stop_reason") or ""
            reply.finished = reply.reason not in ("", "schema_enforcement_failed")
            reply.cut = reply.reason in _CUT
            # The counts are running totals, and those left out here stand as they began.
            latest = {name: n for name, n in (chunk.get("usage") or {}).items() if n}
            reply.usage = _usage(slots.get("usage", {}) | latest)
    return ""


def _open(block: Block, index: int, reply: Reply) -> Block | Call:
    reply.is_thinking = block["type"] in ("thinking", "redacted_thinking")
    if reply.is_thinking:
        sent = reply.request
        contents = (message["content"] for message in sent["messages"])
        reply.echo["prefix"] = _Prefix(sent["system"], sent.get("tools", []), *contents).digest()
        reply.echo.setdefault("thinking", []).append([index, block])
    elif block["type"] == "tool_use":
        reply.calls.append(Call(id=block["id"], name=block["name"], arguments=""))
        reply.length += len(block["id"]) + len(block["name"])
        return reply.calls[-1]
    return block


def _extend(block: Block, delta: Block, reply: Reply) -> str:
    match delta["type"]:
        case "text_delta":
            return str(delta["text"])
        case "input_json_delta" if "arguments" in block:
            block["arguments"] += delta["partial_json"]
            reply.length += len(delta["partial_json"])
        case "thinking_delta":
            block["thinking"] += delta["thinking"]
            reply.length += len(delta["thinking"])
        case "signature_delta":
            block["signature"] = delta["signature"]
    return ""


def _usage(counts: dict[str, Any]) -> Usage | None:
    """Here `input_tokens` is only what came after the last mark."""
    fresh, cached, stored = (counts.get(name) or 0 for name in _INPUT)
    if not (total := fresh + cached + stored):
        return None
    return Usage(total, counts.get("output_tokens") or 0, cached, cache_write_tokens=stored)
