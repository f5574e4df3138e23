"""A model that says what a test tells it to. It shows that a program works, not that a model would.

with ScriptedModel(call("getPet", id=7), "That is Rex.") as server:
    events = [event async for event in Agent(server.model(), toolbox).run("Who is pet 7?")]
assert server.requests[1].result["name"] == "Rex"
"""

from agentcore.testing.replies import Reply, call, cut, fail, hang, say, together
from agentcore.testing.requests import ModelRequest
from agentcore.testing.server import ScriptedModel

__all__ = [
    "ModelRequest",
    "Reply",
    "ScriptedModel",
    "call",
    "cut",
    "fail",
    "hang",
    "say",
    "together",
]
