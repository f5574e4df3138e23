"""The chat on django-oscar-api, unmodified. The model is scripted, so this proves the plumbing."""

import re

import pytest

from tests.chat.wire import Chat
from tests.conftest import ROOT
from tests.other_sites.running import Project
from tests.scripted_model import ScriptedModel, call, say

PYTHON = ROOT / ".venv-oscar/bin/python"


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def oscar(tmp_path, model):
    if not (ROOT / ".venv-oscar/.installed").exists():
        pytest.skip("Oscar is not installed. `make oscar` builds its environment.")
    with Project("oscar", PYTHON, tmp_path, **model.env).serving() as project:
        yield project


def signed_in(oscar, name):
    client = oscar.client()
    client.post("/api/login/", json={"username": name, "password": "secret"}).raise_for_status()
    return client


def basket_of(client):
    lines = client.get(client.get("/api/basket/").json()["lines"]).json()
    return [(client.get(line["product"]).json()["title"], line["quantity"]) for line in lines]


def check_that_a_turn_fills_that_users_basket(oscar, model):
    def add_it(seen):
        (found,) = (each for each in seen.result if each["title"] == "Middlemarch")
        return call("basket_add_product_create", url=found["url"], quantity=2)

    ann, bob = signed_in(oscar, "ann"), signed_in(oscar, "bob")
    assert 'id="clerk"' in ann.get("/basket/").text
    cookies = "; ".join(f"{name}={value}" for name, value in ann.cookies.items())
    chat = Chat(oscar.url, {"Origin": oscar.url, "Cookie": cookies})
    model.script(call("products_list"), add_it, say("Two copies are in your basket."))
    frames = chat.say("Find the product Middlemarch and add two to my basket")

    assert [result["ok"] for result in frames.all("tool_result")] == [True, True], frames
    assert "25.00" in frames.all("tool_result")[-1]["html"]
    assert (basket_of(ann), basket_of(bob)) == ([("Middlemarch", 2)], [])
    offered = {each["name"]: each for each in model.requests[0].functions}
    assert {"url", "quantity"} <= set(
        offered["basket_add_product_create"]["parameters"]["required"]
    )

    for name in ("login_create", "login_destroy", "login_formatted_destroy", "register_create"):
        assert chat.call(name).one("error")["code"] == "not_found"
    chat.close()


def check_that_the_command_finds_the_schema_to_correct(oscar):
    flagged = re.compile(r"POST /api/basket/add-product/\n  ! ")
    assert flagged.search(oscar.run("-m", "django", "list_tools", "ann", UNCORRECTED="1"))
    tools, _gap, left_out = oscar.run("-m", "django", "list_tools", "ann").partition("Not tools")
    assert "basket_add_product_create" in tools and not flagged.search(tools)
    assert "login" not in tools and "POST /api/login/" in left_out


def check_that_the_shops_dependencies_are_absent(oscar):
    names = "oscarapi allauth unfold environ stripe celery servestatic drf_standardized_errors"
    probe = f"import importlib.util as u; print(*filter(u.find_spec, {names.split()}))"
    assert oscar.run("-c", probe).split() == ["oscarapi"]


def test_the_clerk_works_on_oscar(oscar, model):
    # One test, because each process that ran one would spend ten seconds on Oscar's migrations.
    check_that_a_turn_fills_that_users_basket(oscar, model)
    check_that_the_command_finds_the_schema_to_correct(oscar)
    check_that_the_shops_dependencies_are_absent(oscar)
