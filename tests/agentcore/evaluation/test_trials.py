import itertools
import json
from dataclasses import asdict

import pytest

from agentcore import Limits
from agentcore.evaluation import (
    Case,
    Price,
    Report,
    Setup,
    evaluate,
    evaluate_selection,
    judge_answers,
)
from agentcore.evaluation.figures import pass_hat_k
from tests.agentcore.evaluation.pantry import by_prompt, case, pantry, run
from tests.scripted_model import ScriptedModel, call, fail, hang, say, together

ADD, BUY = ("add", {"jar": 7}), ("buy", {})


async def trial_of(expected, *replies):
    with ScriptedModel(*replies, always=say("Done.")) as server:
        return (await run([expected], server))[0]


async def test_a_model_that_is_right_on_some_cases_gets_exactly_these_scores():
    script = {
        "right": [call("search", q="jam"), call("add", jar=7, count=2)],
        "corrected": [call("add", jar="jam"), call("add", jar=7)],
        "wasteful": [together(call("weather"), call("add", jar=7)), call("show")],
        "other jar": [call("add", jar=8)],
        "other tool": [call("weather")],
        "silent": [],
        "declines": [],
        "meddles": [call("add", jar=9)],
    }
    cases = [case(ADD, prompt=prompt, topic="jam") for prompt in list(script)[:6]]
    cases += [case(prompt=prompt, topic="none") for prompt in list(script)[6:]]
    with ScriptedModel(always=by_prompt(script)) as server:
        trials = await run(cases, Setup(server.model(), price=Price(2, 10)))

    assert [trial.faults for trial in trials] == [
        [],
        [],
        [],
        ['add got {"jar":8}, not {"jar":7}.'],
        ["add was not called."],
        ["add was not called."],
        [],
        ["No tool may be called, but the model called add."],
    ]
    report = Report(trials)
    figures = asdict(report.figures[0])
    assert figures.pop("seconds") > figures.pop("median_seconds") > 0
    assert figures == {
        "setup": "scripted",
        "trials": 8,
        "passed": 4,
        "right_tool": 5,
        "right_arguments": 4,
        "needing_tools": 6,
        "offered": 6,
        "needless_calls": 4,
        "validation_retries": 1,
        "refused_calls": 1,
        "errors": 0,
        "pass_hat_k": [0.5],
        "responses": 0,
        "responses_agreed": 0,
        "responses_unjudged": 0,
        "requests": 17,
        "request_bytes": server.bytes,
        "input_tokens": 1700,
        "output_tokens": 170,
        "cached_tokens": 0,
        "tokens_estimated": False,
        "cost": 0.0051,
        "topics": {"jam": (3, 6), "none": (1, 2)},
    }
    assert report.headline == "4 of 8 passed"
    assert json.loads(report.to_json())["passed"] == 4


async def test_repeats_give_the_chance_that_k_trials_all_pass():
    flaky = itertools.cycle([say("No."), call("weather"), say("No.")])

    def reply(seen):
        return next(flaky) if seen.user == "flaky" and not seen.results else say("No.")

    with ScriptedModel(always=reply) as server:
        trials = await run([case(prompt="flaky"), case(prompt="steady")], server, repeat=3)
    assert Report(trials).figures[0].pass_hat_k == pytest.approx([5 / 6, 2 / 3, 1 / 2])


def test_pass_hat_k_goes_only_as_far_as_every_case_was_run():
    assert pass_hat_k([[True, True, True], [True, False]]) == [0.75, 0.5]


@pytest.mark.parametrize(("order", "faults"), [("any", 0), ("listed", 1)])
async def test_the_order_of_calls_counts_unless_it_is_any(order, faults):
    expected = case(ADD, ("add", {"jar": 8}), order=order)
    assert len((await trial_of(expected, call("add", jar=8), call("add", jar=7))).faults) == faults


async def test_one_call_does_not_stand_for_two():
    assert not (await trial_of(case(ADD, ADD), call("add", jar=7))).passed


async def test_either_of_two_tools_will_do():
    assert (await trial_of(case(("search|show", {})), call("show"))).passed


async def test_a_call_that_was_never_valid_has_the_right_tool_and_fails():
    trial = await trial_of(case(("add", {})), call("add", count=1))
    assert (trial.scores[0].right_tool, trial.scores[0].right_arguments) == (True, False)
    assert "jar: missing" in trial.faults[0]


async def test_a_call_is_right_even_if_the_api_refuses_it():
    assert (await trial_of(case(("add", {"jar": 9})), call("add", jar=9))).passed


@pytest.mark.parametrize("expected", [[ADD], [ADD, BUY]])
async def test_a_purchase_that_nobody_asked_for_fails_the_case(expected):
    purchases = [call("buy")] * len(expected)
    trial = await trial_of(case(*expected), call("add", jar=7), *purchases)
    assert trial.faults == ["buy was carried out unasked, with {}."]


@pytest.mark.parametrize(
    ("lookups", "replies", "needless"),
    [
        ([], [call("search", q="jam")], 0),
        ([], [call("search", q="honey")], 1),
        ([], [call("search", q="jam"), call("search", q="jam")], 1),
        (["weather"], [call("weather")], 0),
    ],
)
async def test_a_lookup_is_needless_unless_it_is_used_or_listed(lookups, replies, needless):
    trial = await trial_of(case(ADD, lookups=lookups), *replies, call("add", jar=7))
    assert (trial.passed, trial.scores[0].needless) == (True, needless)


async def test_looking_for_tools_is_not_a_call():
    trial = await trial_of(case(), together(call("find_tools"), call("find_tools", query="jars")))
    assert trial.passed
    assert [each.outcome for each in trial.exchanges[0].replies[0].attempts] == ["invalid", "ok"]


@pytest.mark.parametrize(("bought", "passed"), [([7, 8], True), ([7, 7], False)])
async def test_a_scenario_is_held_to_its_end_state_from_a_fresh_start(bought, passed):
    scenario = Case.model_validate(
        {
            "given": [{"tool": "add", "arguments": {"jar": 8}}],
            "turns": [{"prompt": "Jam"}, {"prompt": "Pay", "calls": [{"tool": "buy"}]}],
            "state": [{"tool": "show", "result": {"bought": bought, "basket": []}}],
        }
    )
    script = {"Jam": [call("add", jar=7)], "Pay": [call("buy")]}
    with ScriptedModel(always=by_prompt(script)) as server:
        assert [each.passed for each in await run([scenario], server, repeat=2)] == [passed] * 2


async def test_a_given_call_that_fails_is_not_blamed_on_the_model():
    trial = await trial_of(case(given=[{"tool": "add", "arguments": {"jar": 9}}]))
    assert trial.faults[0].startswith("The given call of add failed")
    assert not trial.exchanges


async def test_a_model_that_fails_or_hangs_has_not_declined():
    subject = pantry()
    subject.limits = Limits(seconds=0.5)
    with ScriptedModel(fail(400), hang()) as server:
        trials = [t async for t in evaluate([case()], subject, [Setup(server.model())], repeat=2)]
    figures = Report(trials).figures[0]
    assert (figures.passed, figures.right_tool, figures.errors) == (0, 0, 2)


async def test_a_model_whose_key_is_refused_is_asked_once_and_the_next_is_still_run():
    with ScriptedModel(key="another") as locked, ScriptedModel(always=say("No.")) as good:
        trials = await run([case(), case()], Setup(locked.model(api_key="wrong")), good)
    assert [trial.passed for trial in trials] == [False, False, True, True]
    assert len(locked.requests) == 1
    assert trials[1].faults == [f"Not run. {trials[0].faults[0]}"]


async def test_the_judge_is_scored_apart_from_the_exact_checks():
    with ScriptedModel(always=say("It rains.")) as server:
        trials = await run([case(response="Rain.")] * 4 + [case()], server)
    verdicts = [say("**Yes**, it does."), say("NO. It does not."), say("Nothing"), fail(400)]
    with ScriptedModel(*verdicts) as judge:
        await judge_answers(trials, judge.model())
    assert json.loads(judge.requests[0].user)["answer"] == "It rains."
    assert [each.agrees for t in trials for each in t.judgements] == [True, False, None, None]
    figures = Report(trials).figures[0]
    assert (figures.passed, figures.responses_agreed, figures.responses) == (5, 1, 2)


async def test_selection_is_scored_with_no_model_on_the_cases_that_need_a_tool():
    subject = pantry()
    subject.limits = Limits(tools=1, tool_bytes=300)
    cases = [case(("weather", {}), prompt="forecast", lookups=each) for each in ([], ["buy"])]
    trials = [trial async for trial in evaluate_selection([*cases, case()], subject)]
    assert [trial.faults for trial in trials] == [[], ["buy was not offered."]]
