import io

import pytest
from django.core.management import CommandError, call_command

from tests.scripted_model import call, fail, say


def test_a_working_model_is_reported(model):
    def use_the_tool(seen):
        schema = seen.functions[0]["parameters"]
        values = {"string": "a", "integer": 1, "number": 1}
        return call(seen.tools[0], {k: values[v["type"]] for k, v in schema["properties"].items()})

    model.script(use_the_tool)
    call_command("check_model", stdout=(out := io.StringIO()))
    assert "works" in out.getvalue()


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (fail(401, code="invalid_api_key"), "The key is"),
        (fail(429, code="insufficient_quota"), "Credit is"),
        (fail(404, "The model does not exist", code="model_not_found"), "model's name"),
        (say("I have no tools."), "No tool support"),
    ],
)
def test_the_fault_is_named(model, reply, named):
    model.always = reply
    with pytest.raises(CommandError, match=named):
        call_command("check_model")


def test_a_wrong_address_is_named(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/wrong")
    with pytest.raises(CommandError, match="The address is"):
        call_command("check_model")


def test_no_key_is_told_from_a_wrong_one(theatre):
    with pytest.raises(CommandError, match="No model is configured"):
        call_command("check_model")
