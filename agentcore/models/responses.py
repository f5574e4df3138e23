"""The Responses format, used with `store: false`: the history here is the only copy."""

from collections.abc import Iterator
from typing import Any

from agentcore.events import Usage
from agentcore.history import AssistantMessage, Call, UserMessage
from agentcore.models.dialects import Dialect
from agentcore.models.faults import classify
from agentcore.models.wire import Prompt, Reply, sendable_arguments
from agentcore.names import tool_name

PATH = "/responses"

_WITHOUT_REASONING = ("gpt-3", "gpt-4", "chatgpt-")


def body(prompt: Prompt, model: str, dialect: Dialect, max_tokens: int) -> dict[str, Any]:
    items: list[dict[str, Any]] = []
    turn_start = max((n for n, m in enumerate(prompt.messages) if m["role"] == "user"), default=0)
    for index, message in enumerate(prompt.messages):
        if message["role"] == "user":
            items.append({"role": "user", "content": _user(message)})
        elif message["role"] == "assistant":
            items += _assistant(message, model, with_reasoning=index > turn_start)
        else:
            items.append(
                {
                    "type": "function_call_output",
                    "call_id": message["id"],
                    "output": message["content"],
                }
            )
    request = {
        "model": model,
        "instructions": prompt.instructions,
        "input": items,
        "stream": True,
        "store": False,
        "max_output_tokens": max_tokens,
    }
    if not model.startswith(_WITHOUT_REASONING):
        request["include"] = ["reasoning.encrypted_content"]
    if prompt.tools:
        # Here a tool that does not say otherwise is strict.
        request["tools"] = [
            {"type": "function", "strict": False, **dialect.function(t)} for t in prompt.tools
        ]
        if not prompt.may_call:
            request["tool_choice"] = "none"
    return request


def _user(message: UserMessage) -> str | list[dict[str, Any]]:
    urls = message.get("pictures", ())
    parts = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls]
    return [{"type": "input_text", "text": message["text"]}, *parts] if parts else message["text"]


def _assistant(
    message: AssistantMessage, model: str, *, with_reasoning: bool
) -> Iterator[dict[str, Any]]:
    echo = message.get("echo", {}) if message.get("model") == model else {}
    if with_reasoning:
        yield from echo.get("reasoning", ())
    if message["text"]:
        phase = {"phase": echo["phase"]} if "phase" in echo else {}
        yield {"type": "message", "role": "assistant", "content": message["text"], **phase}
    for call in message.get("calls", ()):
        yield {
            "type": "function_call",
            "call_id": call["id"],
            "name": tool_name(call["name"]),
            "arguments": sendable_arguments(call),
        }


def read(chunk: dict[str, Any], reply: Reply, slots: dict[Any, Call]) -> str:
    if chunk.get("type") in ("response.output_item.added", "response.output_item.done"):
        reply.is_thinking = chunk["item"].get("type") == "reasoning"
    match chunk.get("type"):
        case "response.output_text.delta" | "response.refusal.delta":
            return str(chunk.get("delta") or "")
        case str(kind) if kind.endswith(".delta"):
            reply.length += len(chunk.get("delta") or "")
        case "response.output_item.done" if chunk["item"].get("encrypted_content"):
            reply.echo.setdefault("reasoning", []).append(_reasoning(chunk["item"]))
        case "response.output_item.added" | "response.output_item.done":
            _read_item(chunk["item"], chunk.get("output_index"), reply, slots)
        case "response.completed" | "response.incomplete":
            reply.finished, reply.cut = True, chunk["type"] == "response.incomplete"
            reply.reason = (chunk["response"].get("incomplete_details") or {}).get("reason") or ""
            output = chunk["response"].get("output") or ()
            # Azure may send the encrypted part only here.
            if thoughts := [_reasoning(item) for item in output if item.get("encrypted_content")]:
                reply.echo["reasoning"] = thoughts
            for index, item in enumerate(output):
                if item.get("type") == "function_call":
                    _read_item(item, index, reply, slots)
            if (usage := chunk["response"].get("usage")) and usage.get("input_tokens"):
                cached = (usage.get("input_tokens_details") or {}).get("cached_tokens") or 0
                reply.usage = Usage(usage["input_tokens"], usage.get("output_tokens") or 0, cached)
            if not reply.text:
                return "".join(_words(item) for item in output if item.get("type") == "message")
        case "response.failed":
            raise classify(None, chunk["response"].get("error"))
        case "error":
            raise classify(None, chunk)
    return ""


def _reasoning(item: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {key: item[key] for key in ("id", "encrypted_content") if key in item}
    return {"type": "reasoning", "summary": item.get("summary") or [], **kept}


def _words(message: dict[str, Any]) -> str:
    parts = message.get("content") or ()
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)


def _read_item(item: dict[str, Any], index: Any, reply: Reply, slots: dict[Any, Call]) -> None:
    if item.get("type") == "function_call":
        key = item.get("call_id") or index
        if key not in slots:
            slots[key] = Call(
                id=item.get("call_id") or "", name=item.get("name") or "", arguments=""
            )
            reply.calls.append(slots[key])
        slots[key]["arguments"] = item.get("arguments") or ""
    elif item.get("type") == "message" and item.get("phase"):
        reply.echo["phase"] = item["phase"]
