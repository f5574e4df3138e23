"""The cases that the shop ships."""

import json
import os
import re
from collections import Counter

import pytest
from rapidfuzz import fuzz

from agentcore import InvalidCall
from agentcore.evaluation import read_cases, to_yaml
from agentcore.selection import embedding
from chat.core import runtime
from shop.project.evaluation.__main__ import SHIPPED
from tests.agentcore.evaluation.pantry import by_prompt
from tests.scripted_model import ScriptedModel, call
from tests.shop.project.evaluation.test_evaluate import attempts, environment, evaluate

CASES = [case for path in SHIPPED for case in read_cases(path)]
EVERY = CASES + read_cases(SHIPPED[0].with_name("held_out.csv"))
TOPICS = "searching buying coupons deposit delivery refunds staff vague off-topic"
#: What a model would add, where a case leaves a required argument to it.
FREE = {
    "reason": "As asked",
    "answer": "As asked",
    "payment": "card",
}


def test_there_are_120_or_more_on_every_topic_all_marked_as_model_labelled():
    topics = Counter(case.topic for case in CASES)
    assert topics.total() >= 120
    for topic in TOPICS.split():
        assert topics[topic] >= 8
    assert {case.labels for case in EVERY} == {"model-labelled"}


def test_no_prompt_is_one_of_the_schemas_examples_or_close_to_one():
    def words(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    examples = [words(each) for tool in runtime.site().toolbox for each in tool.examples]
    prompts = [words(turn.prompt) for case in EVERY for turn in case.turns]
    assert len(set(prompts)) == len(prompts)
    assert not [
        (prompt, example)
        for prompt in prompts
        for example in examples
        if fuzz.ratio(prompt, example) >= 80
        or (example.count(" ") >= 2 and f" {example} " in f" {prompt} ")
    ]


def test_every_expected_argument_is_one_that_its_tool_takes():
    toolbox = runtime.site().toolbox
    for expected in (each for case in EVERY for turn in case.turns for each in turn.calls):
        for name in expected.names:
            assert (
                expected.arguments.keys() <= toolbox[name].parameters.get("properties", {}).keys()
            )


@pytest.mark.slow
def test_96_in_100_are_offered_the_tools_that_they_need(tmp_path):
    if embedding.load() is None:
        pytest.skip("The embedding model is not here. `python -m agentcore fetch` gets it.")
    result = evaluate(tmp_path, os.environ, "--selection-only", "--threshold", "96")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
def test_the_ids_in_the_cases_are_the_demo_shops(tmp_path):
    """One who makes just the expected calls names nothing wrong, and reaches each end state."""
    toolbox = runtime.site().toolbox

    def literal(pattern):
        if isinstance(pattern, dict):
            inner = {key: literal(value) for key, value in pattern.items()}
            return inner.get("$contains", inner)
        return [*map(literal, pattern)] if isinstance(pattern, list) else pattern

    def reply(expected):
        tool = toolbox[expected.names[0]]
        required = tool.parameters.get("required", ())
        free = {name: value for name, value in FREE.items() if name in required}
        return call(tool.name, tool.check(free | literal(expected.arguments)))

    def with_its_ids(turn):
        """A write may hold only ids that the conversation has given."""
        given = json.dumps([literal(each.arguments) for each in turn.calls])
        ids = re.findall(r'"(\w+)": \[?(\d[\d, ]*)', given)
        said = (f"use {name} {number}" for name, some in ids for number in re.findall(r"\d+", some))
        return turn.model_copy(update={"prompt": " ".join([turn.prompt, *said])})

    script, playable = {}, []
    for case in EVERY:
        case = case.model_copy(update={"turns": tuple(map(with_its_ids, case.turns))})
        try:
            script |= {t.prompt: [*map(reply, t.calls)] for t in case.turns}
        except InvalidCall:
            continue
        values = (v for turn in case.turns for each in turn.calls for v in each.arguments.values())
        if case.state or any(type(value) is int for value in values):
            playable.append(case)
    assert len(playable) > 100
    (tmp_path / "cases.yaml").write_text(to_yaml(*playable))
    with ScriptedModel(always=by_prompt(script)) as model:
        result = evaluate(tmp_path, environment(model), "cases.yaml", "--no-judge")
    assert result.returncode == 0, result.stdout + result.stderr
    trials = json.loads((tmp_path / "evaluation-report.json").read_text())["trials"]
    refused = [
        (trial["transcript"][0]["prompt"], each["result"])
        for trial in trials
        for each in attempts(trial)
        if each["outcome"] != "ok" and not re.search('"(cart_empty|required)"', each["result"])
    ]
    assert not refused, "\n".join(map(str, refused))
