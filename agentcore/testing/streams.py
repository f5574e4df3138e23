"""A reply as the chunks of each API. Arguments come in halves, as a model's may."""

from collections.abc import Iterator
from typing import Any

from agentcore.testing.replies import Reply

Chunk = dict[str, Any]

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_STOP = {"length": "max_tokens", "content_filter": "refusal"}


def chunk(delta: Chunk | None = None, finish: str | None = None) -> Chunk:
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish}
    head = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return {**head, "choices": [choice]}


def chat(reply: Reply, call_ids: Iterator[str]) -> Iterator[Chunk]:
    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"content": word}) for word in reply.words)
    for index, (name, arguments) in enumerate(reply.calls):
        head = {"index": index, "id": next(call_ids), "type": "function"}
        yield chunk({"tool_calls": [{**head, "function": {"name": name, "arguments": ""}}]})
        for half in _halves(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    yield chunk(finish=reply.finish or ("tool_calls" if reply.calls else "stop"))
    if reply.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        usage = dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
        yield {**chunk(), "choices": [], "usage": usage}


def responses(reply: Reply, call_ids: Iterator[str]) -> Iterator[Chunk]:
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    yield from ({"type": "response.output_text.delta", "delta": word} for word in reply.words)
    output: list[Chunk] = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        output.append({"type": "message", "role": "assistant", "content": content})
    for name, arguments in reply.calls:
        call_id, place = next(call_ids), {"output_index": len(output)}
        item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name}
        yield {"type": "response.output_item.added", **place, "item": {**item, "arguments": ""}}
        for half in _halves(arguments):
            yield {"type": "response.function_call_arguments.delta", **place, "delta": half}
        output.append({**item, "arguments": arguments})
        yield {"type": "response.output_item.done", **place, "item": output[-1]}
    usage = reply.usage and {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
    response: Chunk = {"output": output, "usage": usage}
    if reason := _INCOMPLETE.get(reply.finish or ""):
        response["incomplete_details"] = {"reason": reason}
    yield {"type": "response.incomplete" if reason else "response.completed", "response": response}


def messages(reply: Reply, call_ids: Iterator[str]) -> Iterator[Chunk]:
    sent, written = reply.usage or (0, 0)
    usage = {"input_tokens": sent, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    blocks: list[tuple[Chunk, list[Chunk]]] = []
    if reply.text:
        words = [{"type": "text_delta", "text": word} for word in reply.words]
        blocks.append(({"type": "text", "text": ""}, words))
    for name, arguments in reply.calls:
        halves = [{"type": "input_json_delta", "partial_json": h} for h in _halves(arguments)]
        blocks.append(
            ({"type": "tool_use", "id": next(call_ids), "name": name, "input": {}}, halves)
        )
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = _STOP.get(reply.finish or "", "tool_use" if reply.calls else "end_turn")
    end = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": written}}
    yield {"type": "message_delta", **end}
    yield {"type": "message_stop"}


def _halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]
