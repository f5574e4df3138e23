"""Suppliers of ids, on APIs whose names do not give them away."""

import pytest

from agentcore import Agent, Limits, Toolbox, from_function, from_openapi
from agentcore.selection.references import references
from agentcore.selection.results import held, schema_of
from tests.agentcore.notebook import collect
from tests.scripted_model import call

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def record(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def many(items):
    return {"type": "array", "items": items}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def one_of(*values):
    return {"type": "string", "enum": list(values)}


THING = record(id=TEXT, tags=many(TEXT))
SCHEMAS = {"RecipeSummary": THING, "Page": record(next=TEXT), "Tree": many(ref("Tree"))}


def operation(name, gives=None, takes=None, **query):
    def json(schema):
        return {"content": {"application/json": {"schema": schema}}}

    return {
        "operationId": name,
        "parameters": [
            {"name": key, "in": "query", "required": True, "schema": schema}
            for key, schema in query.items()
        ],
        "responses": {"200": {"description": "", **(json(gives) if gives else {})}},
        **({"requestBody": json(takes)} if takes else {}),
    }


def api(operations):
    """With other tools first, which win any tie."""
    noise = {f"GET /{name}": operation(name, many(THING)) for name in ("tides", "owls", "poems")}
    paths = {}
    for label, spec in (noise | operations).items():
        method, path = label.split()
        paths.setdefault(path, {})[method.lower()] = spec
    document = {"openapi": "3.0.3", "paths": paths, "components": {"schemas": SCHEMAS}}
    return Toolbox(from_openapi(document, base_url="http://127.0.0.1"), embeddings=False)


def best(toolbox, text, k):
    return [tool.name for tool in toolbox.search(text, k)]


COOK = {"POST /recipes/{id}/cook": operation("cook")}


@pytest.mark.parametrize(
    "search",
    [
        operation("find", record(recipes={"allOf": [ref("Page"), record(items=many(THING))]})),
        operation("find", record(hits=many({"oneOf": [ref("RecipeSummary"), THING]}))),
        operation("find", record(hits=many(record(id=TEXT, type=one_of("chef", "recipe"))))),
        operation("find", record(hits=many(record(recipeId=TEXT, chefId=TEXT)))),
        operation("find", type=many(one_of("chef", "recipe"))),
        operation("find") | {"description": "Gives chefs and recipes."},
    ],
    ids=["envelope", "schema name", "type in result", "id field", "type argument", "prose"],
)
def test_a_general_search_supplies_each_kind_that_it_holds(search):
    assert best(api(COOK | {"GET /search": search}), "cook", 2) == ["cook", "find"]


def test_a_search_for_other_things_is_no_supplier():
    toolbox = api(
        COOK | {"GET /search": operation("find", record(chefs=many(THING), x=ref("Tree")))}
    )
    assert best(toolbox, "cook", 2) == ["cook", "tides"]


@pytest.mark.parametrize(
    "goal",
    [
        operation("cook", recipe_ids=many(TEXT)),
        operation("cook", idRecipe=TEXT),
        operation("cook", recipe_slug=TEXT),
        operation("cook", uris=TEXT | {"description": "The recipes, with commas between."}),
        operation("cook", takes=record("data", data=record(recipes=many(record(uri=TEXT))))),
        operation("cook", takes=record("item", item=record(id=TEXT, type=one_of("recipe")))),
    ],
)
def test_an_id_is_known_in_any_form_and_place(goal):
    toolbox = api({"POST /oven": goal, "GET /recipes": operation("browse", many(THING))})
    assert best(toolbox, "cook", 2) == ["cook", "browse"]


def test_a_read_that_must_be_given_the_ids_does_not_supply_them():
    toolbox = api(COOK | {"GET /recipes": operation("several", many(THING), ids=TEXT)})
    assert best(toolbox, "cook", 2) == ["cook", "tides"]


def test_the_callers_own_record_supplies_a_user_beside_the_look_up_by_name():
    toolbox = api(
        {
            "POST /users/{user_id}/wave": operation("wave"),
            "GET /me": operation("profile", THING),
            "GET /users/by/{username}": operation("named", THING),
        }
    )
    assert set(best(toolbox, "wave at my friend", 3)) == {"wave", "named", "profile"}


def test_a_list_under_its_parent_brings_the_parents_list():
    toolbox = api(
        COOK
        | {
            "GET /books/{book_id}/contents": operation("contents", many(ref("RecipeSummary"))),
            "GET /books": operation("library", many(THING)),
        }
    )
    assert best(toolbox, "cook", 3) == ["cook", "contents", "library"]


@pytest.mark.parametrize("required", [["child"], []])
def test_a_foreign_key_finds_a_list_with_an_irregular_plural(required):
    toolbox = api(
        {
            "POST /feedings/": operation("feedings_create", takes=record(*required, child=NUMBER)),
            "GET /children/": operation("children_list", record(results=many(THING))),
        }
    )
    assert best(toolbox, "record a feeding", 2) == ["feedings_create", "children_list"]
    (child,) = references(toolbox["feedings_create"])
    assert toolbox.suppliers(child) == [toolbox["children_list"]]


def test_a_requests_verb_picks_among_the_writes_on_one_thing():
    toolbox = api({f"{m} /cake": operation(f"cake_{m[:2]}") for m in ("POST", "PATCH", "DELETE")})
    assert best(toolbox, "rename the cake", 1) == ["cake_PA"]
    assert best(toolbox, "get rid of the cake", 1) == ["cake_DE"]


async def test_a_real_result_shows_what_a_tool_with_no_schema_supplies(server):
    def cook(recipe_id: int): ...
    def tides(): ...

    def whats_new():
        return {"hits": [{"id": 1, "type": "chef"}, {"id": 2, "type": "recipe"}]}

    reads = [from_function(each, effect="read") for each in (tides, whats_new)]
    toolbox = Toolbox(from_function(cook), reads, embeddings=False)
    assert best(toolbox, "cook", 2) == ["cook", "tides"]
    server.script(call("whats_new"), "Ok.")
    await collect(Agent(server.model(), toolbox, limits=Limits(tool_bytes=50)).run("News?"))
    assert best(toolbox, "cook", 2) == ["cook", "whats_new"]


def test_only_the_top_of_a_deep_result_is_read():
    data = {"recipe": {"id": 1}}
    for _ in range(5_000):
        data = {"data": [data]}
    assert held(schema_of(data)) == set()


def test_a_name_with_find_or_list_in_it_does_not_make_a_supplier():
    beside = record(data=many(THING), included=record(recipes=many(THING)))
    toolbox = api(
        COOK
        | {
            "GET /recipes": operation("findSeveral", many(THING), ids=TEXT),
            "POST /recipes": operation("listCreate", record(data=THING)),
            "GET /chefs/search": operation("chefs", beside),
            "GET /saved/recipes": operation("saved", many(THING)),
        }
    )
    assert best(toolbox, "cook", 2) == ["cook", "saved"]
