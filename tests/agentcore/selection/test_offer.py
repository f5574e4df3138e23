from typing import Annotated

from pydantic import Field

from agentcore import Agent, Feedback, Toolbox, from_function
from tests.agentcore.notebook import collect, of
from tests.scripted_model import call, say


async def test_bounds_that_are_far_off_are_not_sent_but_still_hold(server):
    def note(
        text: Annotated[str, Field(min_length=1, max_length=100)],
        maximum: Annotated[int, Field(le=5)],
    ) -> None:
        """Keep a note."""

    server.script(call("note", text="a" * 101, maximum=1), say("Too long."))
    events = await collect(Agent(server.model(), Toolbox(from_function(note))).run("Note it"))
    assert server.requests[0].functions[0]["parameters"]["properties"] == {
        "text": {"type": "string"},
        "maximum": {"type": "integer", "maximum": 5},
    }
    assert [fault.path for fault in of(Feedback, events)[0].faults] == ["text"]


def test_a_code_in_a_request_favours_the_tools_that_speak_of_codes():
    texts = {"ping": "Try the line.", "redeem": "Use a code."}
    tools = [from_function(lambda: None, name=k, description=v) for k, v in texts.items()]
    toolbox = Toolbox(tools, embeddings=False)
    assert toolbox.search("SPRING10, please", 1)[0].name == "redeem"
    assert toolbox.search("HELLO THERE, PLEASE", 1)[0].name == "ping"
