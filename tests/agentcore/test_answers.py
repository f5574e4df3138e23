"""A turn in one call, typed output, and the manual's examples of both."""

import ast
import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field, field_validator

from agentcore import (
    Agent,
    AgentError,
    History,
    InvalidOutput,
    Limits,
    SourceError,
    Toolbox,
    Trace,
    Unfinished,
    from_function,
)
from agentcore.history import Call, Message
from tests.agentcore.notebook import agent_for
from tests.conftest import ROOT
from tests.scripted_model import ScriptedModel, call, together
from tests.test_docs import examples


class Pet(BaseModel):
    name: str
    age: int = Field(ge=0)

    @field_validator("name")
    @classmethod
    def is_capitalised(cls, name):
        if not name.istitle():
            raise ValueError("a name starts with a capital")
        return name


class Tree(BaseModel):
    label: str
    branches: list["Tree"] = []


@dataclass
class Bill:
    due: date
    amount: Decimal


REX = call("final_answer", name="Rex", age=3)


def test_a_turn_is_one_call_without_async_and_the_conversation_goes_on(server, notebook):
    agent = agent_for(notebook, server.script(call("read", id=1), "Milk.", "Welcome."))
    answer = agent.ask_sync("What is note 1?", context="/notes")
    assert (str(answer), answer.output, answer.usage.total) == ("Milk.", "Milk.", 220)
    assert [each.result.data for each in answer.results] == [{"id": 1, "text": "milk"}]
    assert agent.ask_sync("Thanks").text == "Welcome."
    assert "<context>/notes" in server.requests[-1].messages[1]["content"]


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
async def test_a_typed_answer_ends_the_turn_with_no_further_request(server, notebook, api):
    server.script(call("find"), REX, "Three.")
    agent = agent_for(notebook, server, model=server.model(api=api), trace=Trace())
    answer = await agent.ask("Who?", output=Pet)
    assert (answer.output, answer.reason) == (Pet(name="Rex", age=3), "answered")
    assert len(server.requests) == 2 and not agent.trace.turn.error
    assert (await agent.ask("How old?")).output == "Three."
    assert "final_answer" not in server.requests[-1].tools


@pytest.mark.parametrize("provider", ["openai", "gemini", "local"])
@pytest.mark.parametrize(
    ("kind", "arguments", "value"),
    [
        (int, {"value": "7"}, 7),
        (bool, {"value": False}, False),
        (int | None, {"value": None}, None),
        (list[Pet], {"value": [{"name": "Rex", "age": 3}]}, [Pet(name="Rex", age=3)]),
        (Literal["yes", "no"], {"value": "no"}, "no"),
        (dict[str, int], {"value": {"a": 1}}, {"a": 1}),
        (Pet | Tree, {"value": {"label": "a"}}, Tree(label="a")),
        (Bill, {"due": "2027-03-01", "amount": "1.10"}, Bill(date(2027, 3, 1), Decimal("1.10"))),
        (
            Tree,
            {"label": "a", "branches": [{"label": "b"}]},
            Tree(label="a", branches=[Tree(label="b")]),
        ),
    ],
)
async def test_any_type_that_pydantic_validates_can_be_asked_for(provider, kind, arguments, value):
    with ScriptedModel(call("final_answer", arguments), provider=provider) as server:
        assert (await Agent(server.model()).ask("Go", output=kind)).output == value


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (call("final_answer", name="Rex", age=-1), "age"),
        (call("final_answer", name="rex", age=3), "starts with a capital"),
        ("Rex is three.", "by calling final_answer"),
        ('{"name": "Rex"}', "age: missing"),
        (together(call("final_answer", name="Guess", age=1), call("find")), "the one call"),
    ],
)
async def test_the_model_is_told_its_fault_and_asked_again(server, notebook, fault, told):
    answer = await agent_for(notebook, server.script(fault, REX)).ask("Who?", output=Pet)
    assert answer.output.name == "Rex" and told in json.dumps(server.requests[1].messages[2:])


@pytest.mark.parametrize(
    ("kind", "words", "value"),
    [
        (Pet, '```json\n{"name": "Rex", "age": 3,}\n```', Pet(name="Rex", age=3)),
        (list[int], "[1, 2]", [1, 2]),
        (int, '{"value": 7}', 7),
    ],
)
async def test_an_answer_written_as_json_costs_no_retry(server, kind, words, value):
    assert (await Agent(server.script(words).model()).ask("Go", output=kind)).output == value


@pytest.mark.parametrize("fault", [call("final_answer", name="rex", age=3), "No.", "[]"])
async def test_retries_of_a_faulty_answer_end(server, fault):
    server.always = fault
    with pytest.raises(InvalidOutput):
        await Agent(server.model(), limits=Limits(retries=2)).ask("Go", output=Pet)
    assert len(server.requests) in (3, 4)


async def test_a_turn_that_waits_has_no_output_until_it_is_approved(server, notebook):
    agent = agent_for(notebook, server.script(call("burn", id=1), REX))
    paused = await agent.ask("Burn it", output=Pet)
    with pytest.raises(Unfinished, match="waits for approval"):
        _ = paused.output
    assert 1 in notebook.notes
    answer = await agent.ask(verdicts={paused.approvals[0].id: True}, output=Pet)
    assert answer.output.age == 3 and 1 not in notebook.notes
    assert "final_answer" in server.requests[1].tools


async def test_the_answers_tool_is_offered_among_hundreds(server):
    tools = [from_function(lambda: 1, name=f"count_{number}") for number in range(200)]
    agent = Agent(server.script(REX).model(), Toolbox(tools, embeddings=False))
    assert (await agent.ask("Count", output=Pet)).output.age == 3
    assert {"final_answer", "find_tools"} <= set(server.requests[0].tools)


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        (lambda model: Agent("gpt-5.4-mini"), "is a Model"),
        (lambda model: Agent(model, [print]), "from_function"),
        (lambda model: Agent(model).ask_sync([{"type": "text", "text": "Hi"}]), "pictures="),
        (lambda model: Agent(model).ask_sync("Hi", pictures="https://a.example/b"), "pictures="),
        (lambda model: Agent(model).ask_sync("Hi", pictures=[b"GIF89a"]), "data_url"),
        (lambda model: Agent(model).ask_sync("Hi", output=Toolbox), "no JSON Schema"),
        (lambda model: History([{"role": "user", "content": "Hi"}]), "needs text, turn"),
        (lambda model: History([{"role": "system", "content": "Hi"}]), "role is one of"),
        (lambda model: History("[{}]"), "is a dict"),
    ],
)
def test_a_slip_is_named_before_any_request(server, slip, said):
    with pytest.raises((TypeError, SourceError, AgentError), match=said):
        slip(server.model())
    assert server.requests == []


@pytest.mark.parametrize("name", ["mcp_agent", "openapi_agent", "scripts_agent", "nearest_places"])
def test_an_example_run_bare_says_what_it_needs(name):
    command = [sys.executable, "-m", f"examples.{name}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert "python -m examples" in done.stderr or "OPENAI_API_KEY" in done.stderr


@pytest.mark.parametrize(
    ("page", "number", "steps", "printed"),
    [
        ("clerk/agentcore.md", 1, [REX], "Rex 3\n"),
        ("clerk/agentcore.md", 2, ["Only Rex."], "Only Rex."),
        ("clerk/agentcore.md", 3, [call("cancel", order=7), "Done."], "cancelled 7\n"),
        ("clerk/agentcore.md", 4, [call("cancel", order=7), "Done."], "cancelled 7\nDone.\n"),
        ("clerk/agentcore.md", 5, [lambda seen: seen.pictures[0]], "data:image/jpeg;base64,QQ==\n"),
        (
            "reference/history.md",
            0,
            [lambda seen: seen.messages[3]["content"]],
            '{"name": "Rex"}\n',
        ),
    ],
)
def test_the_manuals_examples_run(
    server, tmp_path, monkeypatch, capsys, page, number, steps, printed
):
    def cancel(order: int):
        """Cancel an order."""
        print("cancelled", order)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").write_text("A")
    program = examples(page)[number]
    if "approve=" in program:
        program += "agent.ask_sync('Cancel order 7')"
    names = {"model": server.script(*steps).model(), "toolbox": Toolbox([from_function(cancel)])}
    names |= {"agent": Agent(**names), "Agent": Agent, "json": json}
    if waiting := eval(compile(program, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
        asyncio.run(waiting)
    assert capsys.readouterr().out == printed


def test_the_manual_names_every_field_of_a_history():
    page = (ROOT / "docs/reference/history.md").read_text()
    fields = {name for kind in (*Message.__args__, Call) for name in kind.__annotations__}
    assert {name for name in fields if f"`{name}`" not in page} == set()
