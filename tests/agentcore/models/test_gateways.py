"""What Mistral, OpenRouter, Azure and other gateways send and refuse."""

import pytest

from agentcore import Model, Replied, Result, Text, check_model
from agentcore.errors import ModelBusy, UnknownModel, Unreachable
from tests.agentcore.models.test_providers import END, fragment
from tests.agentcore.notebook import agent_for, collect, of
from tests.provider_rules import signature_of
from tests.scripted_model import chunk, fail, raw

FIND = fragment(0, "a", "find", "{}")


async def test_the_user_speaks_only_after_the_assistant(server, notebook):
    """After a button, after a turn that failed, and after one that failed past a call."""
    agent = agent_for(notebook, server, model=server.model(retries=0))
    await agent.history.record(agent.toolbox["find"], {}, Result(ok=True, data=[1]))
    for replies in [fail(500)], [raw(FIND, END), fail(500)]:
        server.script(*replies)
        with pytest.raises(ModelBusy):
            await collect(agent.run("Hello?"))
    server.script("Here.")
    await collect(agent.run("Anyone?"))
    roles = "".join(message["role"][0] for message in server.requests[-1].messages)
    assert roles == "s" + "uata" + "ua" + "uata" + "u"


async def test_content_in_parts_is_read_without_its_thinking(server, notebook):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    parts = [thinking], [thinking, {"type": "text", "text": "It is "}], "two."
    server.script(raw(*(chunk({"content": each}) for each in parts), chunk(finish="stop")))
    events = await collect(agent_for(notebook, server).run("Go"))
    assert of(Replied, events)[0].text == "It is two."


async def test_fragments_of_reasoning_go_back_as_the_blocks_that_were_signed(server, notebook):
    def block(index, **fields):
        return {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": index, **fields}

    sealed = [{"type": "reasoning.encrypted", "index": 0, "data": data} for data in "xy"]
    pieces = [
        block(0, text="Let", signature=None),
        block(0, text=" me look."),
        block(1, text="Twice."),
        block(0, text="", signature=signature_of("Let me look.")),
        block(1, signature=signature_of("Twice.")),
        *sealed,
    ]
    server.script(raw(*(chunk({"reasoning_details": [p]}) for p in pieces), FIND, END), "Two.")
    await collect(agent_for(notebook, server).run("Go"))
    assert server.requests[1].messages[2]["reasoning_details"] == [
        block(0, text="Let me look.", signature=signature_of("Let me look.")),
        block(1, text="Twice.", signature=signature_of("Twice.")),
        *sealed,
    ]


@pytest.mark.parametrize("end", [[], [b"data: [DO", b"NE]\n\n"]])
async def test_a_reply_that_ends_with_done_is_whole(server, notebook, end):
    server.script(raw(FIND, *end), raw(chunk({"content": "Two."}), *end))
    events = await collect(agent_for(notebook, server).run("Go"))
    assert ("".join(each.delta for each in of(Text, events)), len(server.requests)) == ("Two.", 2)


@pytest.mark.parametrize(
    "reply",
    [
        raw(chunk({"content": "Half\ndata: [DONE]\n"})).but(stop_after=1),
        raw(chunk({"content": "Half"}), chunk(finish="error")),
    ],
)
async def test_a_reply_with_no_end_or_with_an_error_is_not(server, notebook, reply):
    agent = agent_for(notebook, server, model=server.script(reply).model(retries=0))
    with pytest.raises(ModelBusy):
        await collect(agent.run("Go"))


@pytest.mark.parametrize("host", ["openai", "services.ai", "cognitiveservices"])
@pytest.mark.parametrize(("name", "dialect"), [("my-gpt", "openai"), ("DeepSeek-V4", "deepseek")])
def test_azure_speaks_openais_dialect_unless_the_model_is_another_makers(host, name, dialect):
    assert Model(name, base_url=f"https://my.{host}.azure.com/openai/v1").dialect.name == dialect


async def test_reasoning_that_is_sealed_only_at_the_end_goes_back_with_its_id(server, notebook):
    thought = {"type": "reasoning", "id": "rs_1", "summary": []}
    made = {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{}"}
    sealed = thought | {"encrypted_content": "opaque"}
    done = {"type": "response.output_item.done", "output_index": 0, "item": thought}
    server.script(raw(done, {"type": "response.completed", "response": {"output": [sealed, made]}}))
    await collect(
        agent_for(notebook, server, model=server.script("Two.").model(api="responses")).run("Go")
    )
    assert server.requests[1].body["input"][1] == sealed


@pytest.mark.parametrize(
    ("status", "words", "fault"),
    [
        (404, "This model models/gemini-2.5-flash is no longer available.", UnknownModel),
        (400, "The model `small-1` has been decommissioned.", UnknownModel),
        (404, "Unknown request URL: POST /v2/chat/completions", Unreachable),
    ],
)
async def test_a_retired_model_is_named_as_the_fault_in_the_providers_words(
    server, status, words, fault
):
    server.script(fail(status, body=[{"error": {"code": status, "message": words}}]))
    with pytest.raises(fault) as raised:
        await check_model(server.model(retries=0))
    assert words in str(raised.value)
