"""The Chat Completions format."""

from typing import Any

from agentcore.events import Usage
from agentcore.history import AssistantMessage, Call, UserMessage
from agentcore.jsontext import dumps
from agentcore.models.dialects import Dialect
from agentcore.models.wire import DONE, Prompt, Reply, sendable_arguments
from agentcore.names import tool_name

PATH = "/chat/completions"

# What Gemini's documentation says to send for a call that Gemini did not make.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def body(prompt: Prompt, model: str, dialect: Dialect, max_tokens: int) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": prompt.instructions}]
    for message in prompt.messages:
        if message["role"] == "user":
            messages.append({"role": "user", "content": _user(message)})
        elif message["role"] == "assistant":
            messages.append(_assistant(message, model, dialect))
        else:
            messages.append(
                {"role": "tool", "tool_call_id": message["id"], "content": message["content"]}
            )
    request = {
        "model": model,
        "messages": messages,
        "stream": True,
        "stream_options": {"include_usage": True},
        dialect.output_limit: max_tokens,
    }
    if prompt.tools:
        request["tools"] = [
            {"type": "function", "function": dialect.function(t)} for t in prompt.tools
        ]
        if not prompt.may_call:
            request["tool_choice"] = "none"
    return request


def _user(message: UserMessage) -> str | list[dict[str, Any]]:
    parts = [{"type": "image_url", "image_url": {"url": u}} for u in message.get("pictures", ())]
    return [{"type": "text", "text": message["text"]}, *parts] if parts else message["text"]


def _assistant(message: AssistantMessage, model: str, dialect: Dialect) -> dict[str, Any]:
    is_own = message.get("model") == model
    out: dict[str, Any] = {"role": "assistant", "content": message["text"] or None}
    if dialect.wants_reasoning:
        out["reasoning_content"] = ""
    if is_own:
        out.update(message.get("echo", {}).get("chat", {}))
    if calls := message.get("calls"):
        out["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {
                    "name": tool_name(call["name"]),
                    "arguments": sendable_arguments(call),
                },
                **(call.get("echo", {}) if is_own else {}),
            }
            for call in calls
        ]
        if dialect.wants_signatures and (not is_own or calls[0].get("written")):
            out["tool_calls"][0]["extra_content"] = _NO_SIGNATURE
    return out


def read(chunk: dict[str, Any], reply: Reply, slots: dict[Any, Call]) -> str:
    if chunk is DONE and not reply.reason:
        reply.finished = True  # Some gateways send no `finish_reason`.
    if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
        details = usage.get("prompt_tokens_details") or {}
        cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0
        # Gemini counts its thinking only in the total.
        beyond_input = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
        output = max(usage.get("completion_tokens") or 0, beyond_input)
        reply.usage = Usage(usage["prompt_tokens"], output, cached)
    if not chunk.get("choices"):
        return ""
    choice = chunk["choices"][0]
    delta = choice.get("delta") or {}
    for fragment in delta.get("tool_calls") or ():
        _read_call(fragment, reply, slots)
    reply.length += _reasoning_length(delta)
    if isinstance(thought := delta.get("reasoning_content"), str):
        echo = reply.echo.setdefault("chat", {})
        echo["reasoning_content"] = echo.get("reasoning_content", "") + thought
    for detail in delta.get("reasoning_details") or ():
        _read_detail(detail, reply.echo.setdefault("chat", {}).setdefault("reasoning_details", []))
    if extra := delta.get("extra_content"):
        reply.echo.setdefault("chat", {})["extra_content"] = extra
    if reason := choice.get("finish_reason"):
        reply.finished = reason not in ("error", "insufficient_system_resource")
        reply.cut, reply.reason = reason == "length", str(reason)
    return _words(delta.get("content") or delta.get("refusal"))


def _words(content: Any) -> str:
    """Mistral's reasoning models send a list of parts, of which some are thinking."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _read_detail(fragment: dict[str, Any], details: list[dict[str, Any]]) -> None:
    """A block of reasoning comes in fragments, and its signature fits only the whole."""
    kind, index = fragment.get("type"), fragment.get("index")
    same = (
        each for each in reversed(details) if (each.get("type"), each.get("index")) == (kind, index)
    )
    # Encrypted blocks come whole, and several can share an index.
    if "data" in fragment or (block := next(same, None)) is None:
        details.append(dict(fragment))
        return
    for key, value in fragment.items():
        if value:
            block[key] = (block.get(key) or "") + value if key in ("text", "summary") else value


def _reasoning_length(delta: dict[str, Any]) -> int:
    # Servers differ in where they put it, and some send it in two places.
    details = delta.get("reasoning_details") or ()
    in_details = sum(len(each.get("text") or each.get("summary") or "") for each in details)
    parts = content if isinstance(content := delta.get("content"), list) else ()
    in_parts = sum(len(_words(part.get("thinking"))) for part in parts)
    plain = delta.get("reasoning_content") or delta.get("reasoning") or ""
    return len(plain) or in_details or in_parts


def _read_call(fragment: dict[str, Any], reply: Reply, slots: dict[Any, Call]) -> None:
    function = fragment.get("function") or {}
    call_id, name = fragment.get("id") or "", function.get("name") or ""
    call = slots.get(fragment.get("index"))
    # Gemini gives parallel calls one index, and at times no id. Others repeat id and name.
    if call is None or (name and call["name"] and (not call_id or call_id != call["id"])):
        call = slots[fragment.get("index")] = Call(id="", name="", arguments="")
        reply.calls.append(call)
        reply.length += len(call_id) + len(name)
    call["id"], call["name"] = call["id"] or call_id, call["name"] or name
    if arguments := function.get("arguments"):
        written = arguments if isinstance(arguments, str) else dumps(arguments)
        call["arguments"] += written
        reply.length += len(written)
    if extra := fragment.get("extra_content"):
        call["echo"] = {"extra_content": extra}
