import json

import pytest
from openai.types.chat import ChatCompletionUserMessageParam
from openai.types.responses import EasyInputMessageParam
from pydantic import TypeAdapter

from agentcore import Agent, Host, ModelBusy, Toolbox, data_url
from tests.agentcore.notebook import collect
from tests.scripted_model import fail

PHOTO = data_url(b"\xff\xd8" + bytes(300_000))


def agent_on(server, host=None, **options):
    return Agent(server.model(**options), Toolbox([]), host=host)


@pytest.mark.parametrize(
    ("api", "shape"),
    [("chat", ChatCompletionUserMessageParam), ("responses", EasyInputMessageParam)],
)
async def test_a_picture_is_sent_as_the_providers_own_types_describe(server, api, shape):
    server.script("A mug.")
    await collect(agent_on(server, api=api).run("What is this?", pictures=[PHOTO]))
    (request,) = server.requests
    assert (request.user, request.pictures) == ("What is this?", [PHOTO])
    checker = TypeAdapter(shape)
    parts = checker.validate_python(request.messages[-1])["content"]
    assert list(parts) == request.messages[-1]["content"]


async def test_a_picture_goes_with_its_turn_and_the_next_only(server):
    server.script("A mug.", "Red.", "You are welcome.")
    agent = agent_on(server)
    await collect(agent.run("What is this?", pictures=[PHOTO]))
    await collect(agent.run("Which colour?"))
    await collect(agent.run("Thanks"))
    assert [len(request.pictures) for request in server.requests] == [1, 1, 0]
    assert "no longer shown" in server.requests[-1].messages[1]["content"]


async def test_a_request_has_the_latest_four_pictures(server):
    server.script("Three.", "Three more.")
    agent, urls = agent_on(server), [data_url(bytes([number])) for number in range(6)]
    await collect(agent.run("These", pictures=urls[:3]))
    await collect(agent.run("And these", pictures=urls[3:]))
    assert server.requests[-1].pictures == [urls[0], *urls[3:]]


@pytest.mark.parametrize(
    "refusal",
    [
        fail(400, "unknown variant `image_url`, expected `text`"),
        fail(404, "No endpoints found that support image input"),
        fail(500, "image input is not supported"),
        fail(422, "messages.1.content: Input should be a valid string"),
    ],
)
async def test_a_model_that_cannot_see_is_told_so_and_is_not_sent_it_again(server, refusal):
    server.script(refusal, "What does it show?", "I see.")
    agent = agent_on(server, retries=0)
    events = await collect(agent.run("Look", pictures=[PHOTO]))
    await collect(agent.run("A mug"))
    assert events[-1].text == "What does it show?"
    assert [len(request.pictures) for request in server.requests] == [1, 0, 0]
    assert "You cannot see it" in server.requests[1].user


async def test_a_busy_provider_is_not_taken_for_one_that_cannot_see(server):
    server.script(fail(503, "No capacity is provisioned."), "A mug.")
    agent = agent_on(server, retries=0)
    with pytest.raises(ModelBusy):
        await collect(agent.run("Look", pictures=[PHOTO]))
    await collect(agent.resume())
    assert server.requests[-1].pictures == [PHOTO]


async def test_a_host_keeps_the_bytes_and_is_asked_for_a_pictures_tokens_not_its_size(server):
    class Album(Host):
        async def picture(self, name):
            return {"mug": PHOTO}.get(name)

        async def before_request(self, tokens):
            self.tokens = tokens

    server.script("A mug.")
    agent = agent_on(server, album := Album())
    await collect(agent.run("Look", pictures=["mug", "deleted"]))
    assert server.requests[0].pictures == [PHOTO]
    assert 2_000 < album.tokens < 3_000
    assert len(json.dumps(agent.history.messages)) < 500
