import asyncio
import socket
import subprocess
import sys
import threading

import pytest

from agentcore import (
    Agent,
    History,
    Limits,
    Offered,
    SourceError,
    Toolbox,
    from_function,
    from_openapi,
)
from agentcore.selection import embedding
from agentcore.selection.index import Index
from benchmarks import selection, traffic
from tests.agentcore.notebook import collect, of
from tests.agentcore.recording_api import body, document, parameter, record
from tests.scripted_model import call


@pytest.fixture(scope="session")
def embeddings():
    if embedding.load() is None:
        pytest.skip("The embedding model is not here. `python -m agentcore fetch` gets it.")


def rows(**fields):
    return {"200": body(record(results={"type": "array", "items": record(id="integer", **fields)}))}


def shop(**options):
    variants = {"type": "array", "items": record(id="integer")}
    hints = {"text": "q", "examples": ["I am looking for running shoes", "do you sell red mugs"]}
    operations = {
        "GET /products/": (
            "products_list",
            "Search the catalogue.",
            {"parameters": [parameter("q")], "responses": rows(), "x-agent": hints},
        ),
        "GET /products/{id}/": (
            "products_retrieve",
            "Show one product.",
            {"responses": {"200": body(record(id="integer", variants=variants))}},
        ),
        "POST /cart/items/": (
            "cart_add",
            "Put something in the basket.",
            {"requestBody": body(record(["variant"], variant="integer"))},
        ),
        "GET /orders/": ("orders_list", "List past purchases.", {"responses": rows()}),
        "POST /orders/{id}/cancel/": ("orders_cancel", "Cancel it and refund the money.", {}),
        "GET /help/": ("help", "Opening hours and contact details.", {"x-agent": {"pinned": True}}),
        **{
            f"GET /{topic}/": (topic, f"Read about {topic}. " * 20, {})
            for topic in (
                "weather",
                "tides",
                "trains",
                "planets",
                "birds",
                "rivers",
                "poems",
                "chess",
            )
        },
    }
    spec = document(
        {
            route: {"operationId": name, "description": text, "tags": [name.split("_")[0]], **more}
            for route, (name, text, more) in operations.items()
        }
    )
    return Toolbox(from_openapi(spec), **{"embeddings": False, **options})


def names(tools):
    return [tool.name for tool in tools]


def test_a_tool_that_needs_an_id_brings_the_tools_that_supply_it():
    assert names(shop().search("refund my money", 2)) == ["orders_cancel", "orders_list"]
    assert names(shop().search("into the basket", 3)) == [
        "cart_add",
        "products_retrieve",
        "products_list",
    ]


def test_functions_are_linked_by_their_names():
    def close_ticket(ticket_id: int): ...
    def search_tickets(query: str): ...
    def close_door(): ...

    toolbox = Toolbox(
        from_function(close_ticket, examples=["resolved"]),
        from_function(close_door),
        from_function(search_tickets, effect="read"),
        embeddings=False,
    )
    assert names(toolbox.search("it is resolved", 2)) == ["close_ticket", "search_tickets"]


@pytest.mark.parametrize(
    "text", ["I need a blue shirt", "Got any Nike trainers?", "something warm for winter", "teapot"]
)
def test_examples_carry_a_request_that_shares_no_word_with_the_tool(embeddings, text):
    assert names(shop(embeddings=True).search(text, 1)) == ["products_list"]


def test_a_narrowed_toolbox_shares_the_index_and_never_gives_another_tool(monkeypatch):
    toolbox = shop()
    toolbox.warm()
    monkeypatch.delattr(Index, "__init__")
    narrowed = toolbox.only(["orders_cancel", "help", "unheard_of"])
    assert names(narrowed.search("refund my money")) == ["orders_cancel", "help"]
    assert (narrowed.get("orders_list"), narrowed.groups) == (None, ["orders", "help"])
    assert (narrowed.only(["orders_list"]).search("orders"), len(toolbox)) == ([], 14)


@pytest.mark.parametrize("text", ["", "?!", "\ud83d", "注文", "Aa " * 100_000], ids=range(5))
def test_any_text_can_be_searched(embeddings, text):
    assert len(shop(embeddings=True).search(text, 3)) == len(shop().search(text, 3)) == 3


def test_without_the_embedding_model_keywords_serve_and_nothing_is_downloaded(
    monkeypatch, tmp_path, caplog
):
    connections = []
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(socket.socket, "connect", connections.append)
    assert names(shop(embeddings=True).search("cancel", 1)) == ["orders_cancel"]
    assert ("keywords alone" in caplog.text, connections) == (True, [])


def test_sources_mix_in_named_groups_and_a_clash_is_named():
    tools = list(shop())
    assert Toolbox({"shop": tools[:5], "world": tools[6:]}, tools[5]).groups == [
        "shop",
        "world",
        "help",
    ]
    with pytest.raises(SourceError, match=r"products_list is taken.*prefix"):
        Toolbox(tools, tools)


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, agentcore; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"django", "openai", "numpy", "fastembed", "mcp", "httpx2"} & set(
        loaded.stdout.split()
    )


SMALL = Limits(tools=2, tool_bytes=1200)


async def test_a_small_toolbox_is_offered_whole(server):
    await collect(Agent(server.script("Hi.").model(), shop()).run("Hi"))
    assert server.requests[0].tools == names(shop())
    assert "find_tools" not in server.requests[0].instructions


@pytest.mark.parametrize("limits", [SMALL, Limits()])
async def test_an_unlisted_tool_can_be_called_but_is_never_offered_or_found(server, limits):
    secret = from_function(lambda: "Here.", name="refund_preview", effect="read", listed=False)
    toolbox = Toolbox(shop(), secret, embeddings=False).only([*names(shop()), secret.name])
    server.script(call("find_tools", query="refund preview"), call(secret.name), "Ok.")
    await collect(Agent(server.model(), toolbox, limits=limits).run("refund preview"))
    assert secret not in toolbox.search("refund preview", 99)
    assert not any(secret.name in seen.tools for seen in server.requests)
    assert server.requests[2].result == "Here."


async def test_the_offer_is_pinned_then_matches_then_find_tools_and_keeps_its_order(server):
    server.always, history = "Ok.", History()
    for text in ("refund my money", "search the catalogue", "refund my money"):
        history = History(history.messages)
        await collect(Agent(server.model(), shop(), history=history, limits=SMALL).run(text))
    first, second, third = server.requests
    assert first.tools == ["help", "orders_cancel", "orders_list", "find_tools"]
    assert second.tools[:4] == [*first.tools[:3], "products_list"]
    assert third.body["tools"] == second.body["tools"]
    assert "for: products, cart, orders, help" in first.instructions


async def test_the_offer_stays_bounded_and_keeps_a_tool_in_use(server):
    server.always, toolbox = "Ok.", shop()
    server.script(call("orders_list"))
    agent = Agent(server.model(), toolbox, limits=SMALL)
    for text in (
        "past purchases",
        "weather tides",
        "trains planets",
        "birds rivers",
        "poems chess",
    ):
        await collect(agent.run(text))
    assert {"help", "orders_list", "poems"} <= set(server.requests[-1].tools)
    assert max(len(seen.tools) for seen in server.requests) <= 8


async def test_large_matches_are_offered_in_brief_until_one_is_called_wrongly(server):
    inner = record(["day"], day={"type": "integer", "description": "Of the month. " * 10})
    operations = {
        f"POST /{n}": {
            "operationId": f"t{n}",
            "description": "Does things. " * 70,
            "requestBody": body(record(when=inner)),
        }
        for n in range(30)
    }
    server.script(call("t11", when={}), "Ok.")
    await collect(
        Agent(server.model(), Toolbox(from_openapi(document(operations)), embeddings=False)).run(
            "Hi"
        )
    )

    before, after = (
        [f["parameters"]["properties"].get("when") for f in seen.functions]
        for seen in server.requests
    )
    assert (len(before), server.requests[0].size < 10_500) == (13, True)
    assert "properties" in before[0]
    assert before[11]["description"].startswith("Fields: day.")
    assert after == [*before[:11], before[0], None]


async def test_a_yes_is_matched_by_the_question_that_it_answers(server):
    server.script("Shall I cancel it and refund you?", "Ok.")
    agent = Agent(server.model(), shop(), limits=SMALL)
    await collect(agent.run("the weather"))
    await collect(agent.run("yes"))
    assert ["orders_cancel" in seen.tools for seen in server.requests] == [False, True]


async def test_a_request_in_another_language_reaches_its_tool_through_find_tools(server):
    server.script(call("find_tools", query="cancel an order"), call("orders_cancel", id=5))
    events = await collect(
        Agent(server.model(), shop(), limits=SMALL).run("注文を取り消してください")
    )
    first, second = server.requests
    assert ("orders_cancel" in first.tools, "orders_cancel" in second.tools) == (False, True)
    assert of(Offered, events)[1].tools["orders_cancel"] == "found"
    assert events[-2].tool.name == "orders_cancel"
    assert "user's language" in first.instructions


async def test_find_tools_says_when_it_has_nothing_new(server):
    server.script(*[call("find_tools", query="cancel an order")] * 2, "I cannot.")
    await collect(Agent(server.model(), shop(), limits=SMALL).run("weather"))
    assert server.requests[1].result.startswith("You can now call")
    assert server.requests[2].result.startswith("Nothing new")


async def test_a_tool_runs_though_it_was_not_offered_but_not_if_it_is_outside_the_toolbox(server):
    server.script(call("cart_add", variant=1), call("orders_cancel", id=5))
    toolbox = shop().only(set(names(shop())) - {"cart_add"})
    events = await collect(Agent(server.model(), toolbox, limits=SMALL).run("weather"))
    assert "no such tool" in server.requests[1].result
    assert "orders_cancel" not in server.requests[1].tools
    assert events[-2].tool.name == "orders_cancel"


async def test_selection_runs_off_the_event_loop(server, monkeypatch):
    loop_ran, rank = threading.Event(), Index.rank
    loop = asyncio.get_running_loop()

    def waiting_rank(*arguments):
        loop.call_soon_threadsafe(loop_ran.set)
        assert loop_ran.wait(2)
        return rank(*arguments)

    monkeypatch.setattr(Index, "rank", waiting_rank)
    await collect(Agent(server.script("Hi.").model(), shop(), limits=SMALL).run("Hi"))
    assert loop_ran.is_set()


@pytest.mark.parametrize(("name", "share"), [("tmdb", 0.75), ("bfcl", 0.96)])
def test_every_needed_tool_is_among_the_best_twelve(shared, embeddings, name, share):
    public = selection.published(shared / f"data/selection/{name}.json")
    misses = list(public.misses(Toolbox(public.tools.values()).search))
    assert 1 - len(misses) / len(public.requests) >= share


async def test_a_turn_on_agenticas_shop_costs_a_fraction_of_its_traffic(shared, embeddings):
    toolbox = traffic.customer_tools(shared / "data")
    costs = {name: await traffic.measure(toolbox, turn) for name, turn in traffic.turns()}
    assert [cost.requests for cost in costs.values()] == [1, 2, 3, 3]
    assert costs["greeting"].bytes <= 12_500
    assert costs["search"].bytes <= 25_000
    assert costs["two steps"].calls == [traffic.SEARCH, traffic.DETAIL]
    assert all(cost.all_offered for cost in costs.values())
