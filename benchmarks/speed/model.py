"""A scripted model, as a driver. In each turn it calls one tool, and then says 100 words."""

from agentcore.testing import ModelRequest, Reply, ScriptedModel, call, say
from benchmarks.speed.streamed_turn import ANSWER, FIRST_REPLY, WORDS

#: A message that holds this word is answered by a call of the tool of that name.
BLOCKING = "block"
#: A reply has this many chunks beside its words.
_FRAMING = 4

_server = ScriptedModel()


def start(tool: str, seconds: float = 0) -> dict[str, str]:
    """Gives the variables that point a client here. A whole turn takes `seconds`."""

    def reply(seen: ModelRequest) -> Reply:
        if (last := seen.messages[-1])["role"] == "tool":
            # A search that was read ahead saves a request, which must not pass for a faster server.
            is_ours = last["tool_call_id"].startswith("call_")
            wait = seconds / 8 if is_ours else seconds * 3 / 8
            return say(ANSWER, wait=wait, delay=seconds * 5 / 8 / (WORDS + _FRAMING))
        if BLOCKING in seen.user.split():
            return call(BLOCKING)
        return call(tool, q="shirt").but(wait=seconds * FIRST_REPLY)

    _server.always = reply
    return _server.env


def heard() -> list[dict[str, int]]:
    """The requests since it was last asked."""
    assert not _server.problems, _server.problems
    requests, _server.requests = _server.requests, []
    return [{"bytes": seen.size, "tools": len(seen.tools)} for seen in requests]
