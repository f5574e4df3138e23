import subprocess
import sys

import pytest

from agentcore import Agent, Done, Effect, Model, ModelBusy, Toolbox, from_function
from agentcore.testing import ScriptedModel, call, fail


def get_pet(id: int) -> dict:
    """Look up a pet."""
    return {"id": id, "name": "Rex"}


async def ask(model):
    toolbox = Toolbox(from_function(get_pet, effect=Effect.READ), embeddings=False)
    return [event async for event in Agent(model, toolbox).run("Who is pet 7?")][-1]


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
async def test_a_step_can_answer_from_the_result_that_it_was_sent(api):
    steps = call("get_pet", id=7), lambda request: f"That is {request.result['name']}."
    with ScriptedModel(*steps) as server:
        assert await ask(server.model(api=api)) == Done("answered", "That is Rex.")
    assert (server.requests[0].user, server.requests[0].tools) == ("Who is pet 7?", ["get_pet"])


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([call("get_pet", id=7)], "no reply for request 2"),
        ([lambda request: {}["typo"]], "KeyError: 'typo'"),
        ([lambda request: None], "must give a text or a Reply"),
    ],
)
async def test_a_broken_script_fails_the_test_in_its_own_words(steps, said):
    with pytest.raises(AssertionError, match=said), ScriptedModel(*steps) as server:
        await ask(server.model())


async def test_its_variables_leave_no_fallback_to_another_model():
    with ScriptedModel("Paid for.") as other, ScriptedModel(always=fail(503)) as server:
        own = {"AGENT_FALLBACK_MODEL": "other", "AGENT_FALLBACK_BASE_URL": other.url}
        with pytest.raises(ModelBusy):
            await ask(Model.from_env(own | server.env, retries=0))
    assert other.requests == []


def test_it_needs_neither_django_nor_pytest():
    program = (
        "import sys; sys.modules.update(django=None, pytest=None, uvicorn=None, tests=None)\n"
        "from agentcore.testing import ScriptedModel\n"
        "with ScriptedModel() as server: server.model()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
