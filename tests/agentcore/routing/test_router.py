"""The router on an API that is no shop's, and has no examples."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcore import Router, Scene, Shown, Step, Talk, Toolbox, from_openapi
from agentcore.selection import embedding

INTEGER, DAY = {"type": "integer"}, {"type": "string", "format": "date"}
ID = {"name": "id", "in": "path", "required": True, "schema": INTEGER}


def operation(name, query=None, body=None, *, one=False, **hints):
    parameters = [{"name": k, "in": "query", "schema": v} for k, v in (query or {}).items()]
    spec = {"operationId": name, "parameters": [ID] * one + parameters, "x-agent": hints}
    if body:
        schema = {"type": "object", "properties": body, "required": list(body)}
        content = {"application/json": {"schema": schema}}
        spec["requestBody"] = {"required": True, "content": content}
    return spec


METHOD = {"type": "string", "enum": ["bottle", "left_breast"]}
PATHS = {
    "/babies/": {"get": operation("babies_list", {"q": {"type": "string"}}, text="q")},
    "/babies/{id}/": {"get": operation("babies_retrieve", one=True)},
    "/feedings/": {
        "get": operation("feedings_list", {"date_min": DAY, "date_max": DAY, "method": METHOD}),
        "post": operation(
            "feedings_create", body={"baby": INTEGER, "method": METHOD, "amount": INTEGER}
        ),
    },
    "/feedings/{id}/": {
        "get": operation("feedings_retrieve", one=True),
        "delete": operation("feedings_destroy", one=True),
    },
    "/notes/": {"get": operation("notes_list"), "post": operation("notes_create")},
}
TOOLS = Toolbox(
    from_openapi({"openapi": "3.1.0", "info": {}, "paths": PATHS}, base_url="http://127.0.0.1:9")
)
BABIES = Shown("babies_list", {}, [{"id": 4, "name": "Ada Byron"}, {"id": 9, "name": "Tom Byron"}])
FEEDING = Shown("feedings_retrieve", {"id": 31}, {"id": 31, "method": "bottle"})


@pytest.fixture(scope="module", params=[True, False], ids=["meaning", "spelling alone"])
def router(request):
    return Router(TOOLS, embeddings=request.param)


def call(router, text, *shown, **scene):
    route = router.route(text, Scene(shown, date(2027, 2, 10), **scene))
    return route.tool and route.tool.name, route.arguments


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("record a feeding", "feedings_create", {}),
        ("list my notes", "notes_list", {}),
        ("write a new note", "notes_create", {}),
        ("delete feeding number 305", "feedings_destroy", {"id": 305}),
        ("feeding #12", "feedings_retrieve", {"id": 12}),
        ("show bottle feedings", "feedings_list", {"method": "bottle"}),
        (
            "show yesterday's feedings",
            "feedings_list",
            {"date_min": "2027-02-09", "date_max": "2027-02-09"},
        ),
    ],
)
def test_paths_and_names_stand_in_for_examples(router, text, tool, arguments):
    assert call(router, text) == (tool, arguments)


def test_a_name_an_option_and_a_number_fill_one_call(router):
    route = router.fill(TOOLS["feedings_create"], "Tom had 90 by bottle", Scene([BABIES]))
    assert route.arguments == {"baby": 9, "method": "bottle", "amount": 90}


def test_a_name_that_is_not_on_screen_is_to_be_looked_up(router):
    route = router.fill(TOOLS["feedings_create"], "record a feeding for Grace")
    assert "baby" in route.missing
    assert route.lookup == Step(TOOLS["babies_list"], {"q": "grace"})


def test_it_is_asked_of_the_list_on_screen_and_not_searched_for(router):
    route = router.fill(TOOLS["babies_retrieve"], "is it asleep?", Scene([BABIES]))
    assert route.lookup == Step(TOOLS["babies_list"], {})


def test_it_is_the_record_on_screen_and_never_one_of_several(router):
    assert router.fill(TOOLS["feedings_destroy"], "delete it", Scene([FEEDING])).arguments == {
        "id": 31
    }
    for words in ("open it", "open Byron"):
        assert router.fill(TOOLS["babies_retrieve"], words, Scene([BABIES])).missing == ["id"]


@pytest.mark.parametrize("text", ["the second one", "2", "number 2", "the last one", "Tom"])
def test_pointing_at_a_row_opens_it(router, text):
    assert call(router, text, BABIES) == ("babies_retrieve", {"id": 9})


def test_pointing_answers_the_call_that_was_asking(router):
    asking = Step(TOOLS["feedings_create"], {"amount": 60})
    assert call(router, "Ada", BABIES, asking=asking) == (
        "feedings_create",
        {"amount": 60, "baby": 4},
    )


def test_a_place_is_never_counted_in_a_list_that_was_not_shown(router):
    unseen = Shown(BABIES.tool, {}, BABIES.data, is_visible=False)
    assert router.fill(TOOLS["babies_retrieve"], "the second one", Scene([unseen])).missing


def test_small_talk_and_other_topics_name_no_tool(router):
    assert router.route("Hello there!").talk is Talk.GREETING
    assert router.route("ok, thank you").talk is Talk.THANKS
    route = router.route("who painted the mona lisa")
    assert (route.tool, route.talk, route.confidence) == (None, None, 0)


def test_only_a_whole_read_may_be_run_ahead(router):
    assert router.route("list my notes").is_sure_read
    assert not router.route("delete feeding 3").is_sure_read
    assert not router.fill(TOOLS["feedings_retrieve"], "that feeding").is_sure_read


def test_a_router_with_no_tools_still_answers():
    assert Router([], embeddings=False).route("list my notes").tool is None


WORDS = st.sampled_from(["delete", "feeding", "it", "#", "²", "1,5", "9" * 30, "last", "two", "'"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "name", "results", "options", "baby"]), inner)
    ),
    max_leaves=8,
)


@given(st.lists(WORDS | st.text(), max_size=6), st.sampled_from(TOOLS.listed), JSON)
def test_any_words_and_any_result_on_screen_give_a_route(router, words, tool, data):
    route = router.route(" ".join(words), Scene([Shown(tool.name, {}, data)]))
    assert 0 <= route.confidence <= 1.001
    assert route.arguments.keys() <= set(route.tool.schema["properties"] if route.tool else ())


def test_examples_are_embedded_once_and_a_cache_that_cannot_be_kept_is_no_fault(
    monkeypatch, tmp_path
):
    embedder, texts = embedding.load(), ["one example", "another"]
    wanted, asked = embedder.embed(texts), []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda new: asked.extend(new) or embed(new))
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda _name: tmp_path)
    for _start in range(2):
        assert (embedder.embed_kept(texts) == wanted).all()
    assert asked == texts
    (tmp_path / "vectors.sqlite3").write_text("This is no database.")
    assert (embedder.embed_kept(texts) == wanted).all()
