import pytest

from agentcore import Agent, Host, Lead, Limits, Replied, Toolbox, ToolResult, from_function
from tests.agentcore.notebook import agent_for, collect, of
from tests.scripted_model import ScriptedModel, call

SMALL = Limits(tools=6, tool_bytes=1_200)
TOPICS = ("tides", "trains", "stars", "birds", "poems", "chess", "bread", "maps", "kites", "moss")


def library():
    tools = [
        from_function(lambda: None, name=topic, description=f"All about {topic}.", effect="read")
        for topic in TOPICS
    ]
    return Toolbox(tools, embeddings=False)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
@pytest.mark.parametrize("provider", ["local", "openai", "claude", "gemini", "deepseek"])
async def test_a_read_ahead_makes_a_turn_one_request_that_any_provider_takes(
    notebook, provider, api
):
    if api == "responses" and provider != "openai":
        provider = "local"
    if api == "messages":
        provider = "claude"
    with ScriptedModel("One note.", provider=provider) as server:
        agent = agent_for(notebook, server, model=server.model(api=api))
        lead = Lead(read=(agent.toolbox["find"], {"word": "milk"}))
        events = await collect(agent.run("Milk?", lead=lead))
    (request,), (result,) = server.requests, of(ToolResult, events)
    assert (request.user, request.result, result.ahead) == ("Milk?", [{"id": 1}], True)
    assert events.index(result) < events.index(of(Replied, events)[0])


@pytest.mark.parametrize(
    ("name", "arguments"), [("write", {"text": "x"}), ("burn", {"id": 1}), ("read", {"id": 1})]
)
async def test_nothing_that_writes_or_needs_approval_is_read_ahead(
    server, notebook, name, arguments
):
    class Wary(Host):
        def needs_approval(self, tool):
            return tool.name == "read"

    agent = agent_for(notebook, server.script("Hello."), host=Wary())
    await collect(agent.run("Hi", lead=Lead(read=(agent.toolbox[name], arguments))))
    assert (notebook.log, server.requests[0].results) == ([], [])


async def test_one_read_may_lead_to_another_but_never_to_the_same_or_a_write(server, notebook):
    agent = agent_for(notebook, server.script("Milk.", "Milk."))
    find, read, burn = (agent.toolbox[name] for name in ("find", "read", "burn"))
    for last in (read, burn):

        async def then(done, last=last):
            return (read if done.tool is find else last), {"id": 1}

        notebook.log.clear()
        await collect(agent.run("Milk?", lead=Lead(read=(find, {}), then=then)))
        assert notebook.log == [("find", ""), ("read", 1)]


async def test_the_model_gets_a_searchs_first_rows_and_the_rest_if_it_asks(server):
    page = {"results": list(range(20)), "count": 20}
    search = from_function(lambda q: page, name="search", effect="read", text="q")
    agent = Agent(server.script(call("search", q="a"), "Many.").model(), Toolbox(search))
    events = await collect(agent.run("a", lead=Lead(read=(search, {"q": "a"}))))
    assert [seen.result["results"] for seen in server.requests] == [
        [*range(8), "(12 more items cut)"],
        page["results"],
    ]
    assert of(ToolResult, events)[0].result.data == page


async def test_a_sure_lead_gets_few_tools_and_they_stay_until_another_is_needed(server):
    server.always = "Ok."
    agent = Agent(server.model(), library(), limits=SMALL)
    for text, likely in [("tides", ["tides"]), ("yes, moss", []), ("kites", ["kites"])]:
        await collect(agent.run(text, lead=Lead(likely=likely, is_sure=True)))
    first, second, third = (seen.tools for seen in server.requests)
    assert (first[0], len(first) <= 5, second) == ("tides", True, first)
    assert third[: len(first)] == [*first[:-1], "kites"]


async def test_each_sentence_of_a_long_message_gets_its_tool(server):
    server.always = "Ok."
    agent = Agent(server.model(), library(), limits=SMALL)
    await collect(agent.run("tides", lead=Lead(is_sure=True)))
    text = "Tell me of tides, tides and more tides. After that I would like a word on moss."
    await collect(agent.run(text, lead=Lead()))
    assert ["moss" in seen.tools for seen in server.requests] == [False, True]


async def test_an_unlikely_tool_takes_no_place_but_can_be_found(server):
    server.script(call("find_tools", query="moss"), "Ok.")
    agent = Agent(server.model(), library(), limits=SMALL)
    await collect(agent.run("moss", lead=Lead(unlikely={"moss"})))
    assert ["moss" in seen.tools for seen in server.requests] == [False, True]


@pytest.mark.parametrize(
    ("query", "told"),
    [("moss", "You can now call: moss."), ("sell my birds today", "No tool clearly matches.")],
)
async def test_find_tools_announces_only_what_matches(server, query, told):
    server.script(call("find_tools", query=query), "Ok.")
    await collect(Agent(server.model(), library(), limits=SMALL).run("tides"))
    assert server.requests[1].result.startswith(told)
