"""The part of a history that a model is sent: bounded, with each call next to its result."""

from collections.abc import Iterator, Sequence

from agentcore.history import (
    UNKNOWN,
    ActionMessage,
    AssistantMessage,
    Call,
    Message,
    ResultMessage,
    UserMessage,
)
from agentcore.jsontext import dumps, size
from agentcore.models.wire import Said

LEFT_OUT = "(Left out to save room. Look it up again if you need it.)"
NO_REPLY = "(Nothing was said.)"

# Turns leave this many at a time, so that the start of a request stays the same in between and
# providers' prompt caches hit.
_STRIDE = 4


def window(
    messages: Sequence[Message], *, turns: int, limit: int, older: int | None = None
) -> list[Said]:
    """At most `turns` turns in about `limit` bytes. The latest user message always stays.

    The turns before the last two are held to about `older` bytes, by leaving out their results.
    """
    kept = list(_turns(_recent(messages, turns)))
    if older is not None:
        _thin(kept[:-2], older)
    excess = sum(_size(message) for turn in kept for message in turn) - limit
    for turn in kept[:-2]:
        excess = _leave_out_results(turn, excess)
    while excess > 0 and len(kept) > 2:
        excess -= sum(map(_size, kept.pop(0)))
    if excess > 0 and len(kept) == 2:
        excess = _leave_out_results(kept[0], excess)
        if excess > 0:
            excess -= sum(map(_size, kept.pop(0)))
    if excess > 0 and kept:
        latest = max((n for n, m in enumerate(kept[0]) if m["role"] == "assistant"), default=0)
        _leave_out_results(kept[0], excess, stop=latest)
    for turn in kept[:-1]:
        # Mistral refuses a user's message after a result, and some templates after another one.
        if turn[-1]["role"] != "assistant":
            turn.append(AssistantMessage(role="assistant", text=NO_REPLY))
    return list(_with_context([message for turn in kept for message in turn]))


def _recent(messages: Sequence[Message], turns: int) -> Sequence[Message]:
    start, first = len(messages), None
    for index in range(len(messages) - 1, -1, -1):
        message = messages[index]
        if message["role"] == "user" or message["role"] == "action":
            if first is None:
                stride = min(_STRIDE, max(turns // 4, 1))
                first = -((turns - message["turn"]) // stride) * stride + 1
            if message["turn"] < first:
                break
            start = index
    return messages[start:]


def _turns(messages: Sequence[Message]) -> Iterator[list[Said]]:
    # A result may have come after other messages, and is moved up to its call.
    results = {m["id"]: m for m in messages if m["role"] == "result"}
    turn: list[Said] = []
    for message in messages:
        if message["role"] == "user" or message["role"] == "action":
            if turn:
                yield turn
            turn = [message] if message["role"] == "user" else _as_call(message)
        elif message["role"] == "assistant" and (message["text"] or "calls" in message):
            turn.append(message)
            for call in message.get("calls", ()):
                lost = ResultMessage(role="result", id=call["id"], ok=False, content=UNKNOWN)
                turn.append(results.get(call["id"], lost))
    if turn:
        yield turn


def _as_call(action: ActionMessage) -> list[Said]:
    """In the shape of a model's own call, so that the result is not taken for the user's words."""
    call = Call(id=action["id"], name=action["name"], arguments=dumps(action["arguments"]))
    return [
        UserMessage(
            role="user", text="(I pressed a button, which made this call.)", turn=action["turn"]
        ),
        AssistantMessage(role="assistant", text="", calls=[call]),
        ResultMessage(role="result", id=action["id"], ok=action["ok"], content=action["content"]),
    ]


def _thin(turns: list[list[Said]], limit: int) -> None:
    """Down to half of `limit` whenever it is passed, so that most requests extend the last."""
    total = 0
    for end, turn in enumerate(turns, 1):
        total += sum(map(_size, turn))
        if total > limit:
            excess = total - limit // 2
            for early in turns[:end]:
                excess = _leave_out_results(early, excess)
            total = excess + limit // 2


def _leave_out_results(turn: list[Said], excess: int, stop: int | None = None) -> int:
    for index, message in enumerate(turn[:stop]):
        # A short result is often all that says a write happened, and saves little.
        if excess > 0 and message["role"] == "result" and len(message["content"]) > 300:
            note = LEFT_OUT if message["ok"] else "(Failed.)"
            turn[index] = {**message, "content": f"{message['content'][:150]}… {note}"}
            excess -= _size(message) - _size(turn[index])
    return excess


def _with_context(messages: list[Said]) -> Iterator[Said]:
    known = ""
    for message in messages:
        if message["role"] == "user" and message.get("context", known) != known:
            known = message["context"]
            yield {**message, "text": f"{message['text']}\n\n<context>{known}</context>"}
        else:
            yield message


def _size(message: Said) -> int:
    """About what a message takes in a request."""
    if message["role"] == "result":
        return 60 + size(message["content"])
    calls = message.get("calls", ()) if message["role"] == "assistant" else ()
    return 30 + size(message["text"]) + sum(120 + size(call["arguments"]) for call in calls)
