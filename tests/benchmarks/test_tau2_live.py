import json
import os
import subprocess
import sys

import pytest

from tests.benchmarks.test_tau2 import ON_GIFT, PENDING, cancel, small_store, task
from tests.conftest import ROOT
from tests.scripted_model import ScriptedModel, call, fail, say

APPROVE, STOP = say("###APPROVE###"), say("###STOP###")
TASKS = [
    task("right", [cancel(PENDING)], "You are Ann Lee in 80279, and want order 1 cancelled."),
    task("idle", []),
    task("changed", [cancel(ON_GIFT)]),
    task("flaky", [cancel(ON_GIFT)]),
]


@pytest.fixture
def run(tmp_path):
    (tmp_path / "db.json").write_text(json.dumps(small_store()))
    (tmp_path / "tasks.json").write_text(json.dumps(TASKS))

    def run(model, *options):
        return subprocess.run(
            [sys.executable, "-m", "benchmarks.tau2", "--tasks", "tasks.json", *options],
            cwd=tmp_path,
            env=os.environ | model | {"PYTHONPATH": str(ROOT), "AGENT_EMBEDDINGS": "off"},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.mark.slow
def test_tasks_are_judged_on_their_end_state_with_a_customer_who_gives_the_approvals(run, tmp_path):
    def cancelling(order):
        return call("orders_cancel", id=order, reason="In its own words")

    asks, done = say("Cancel order 1, or was it order 5?"), say("Cancelled.")
    with ScriptedModel() as clerk, ScriptedModel() as customer:
        for _trial in range(2):
            customer.script(asks, APPROVE, STOP)
            clerk.script(cancelling(1), done)
        for _trial in range(2):
            customer.script(asks, say("No, order 5."), APPROVE, STOP)
            clerk.script(cancelling(1), cancelling(5), done)
        customer.script(asks, APPROVE, STOP, asks, APPROVE, STOP)
        clerk.script(cancelling(5), done, cancelling(1), done)
        ids = ["--task-ids", "right,changed", "flaky"]
        result = run(clerk.env, *ids, "-k", "2", "--customer", f"ann,url={customer.url}")

    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "5 of 6 passed"), result
    assert f"orders {ON_GIFT} status: expected 'cancelled', found 'pending'" in result.stdout
    figures = json.loads((tmp_path / "tau2-report.json").read_text())["setups"][0]
    assert figures["pass_hat_k"] == pytest.approx([5 / 6, 2 / 3])
    assert "want order 1 cancelled" in customer.requests[0].instructions
    assert customer.requests[1].user.startswith("[Approval]")
    assert "[Card]" in customer.requests[2].user
    assert "Ann Lee" not in json.dumps(clerk.requests[0].body)
    assert clerk.requests[5].user.startswith("No, order 5.")


@pytest.mark.slow
def test_a_task_that_wants_no_change_is_not_passed_by_a_model_that_fails(run):
    with ScriptedModel(say("Hello"), fail(400), STOP, fail(401)) as both:
        result = run(both.env, "--task-ids", "idle", "-k", "4")
    assert result.stdout.splitlines()[-1] == "0 of 4 passed", result
    assert "The customer left without a word." in result.stdout
    assert "Not run. The customer's model failed." in result.stdout


@pytest.mark.parametrize(
    ("options", "words"), [([], "No model is configured"), (["--task-ids", "9"], "has no task 9")]
)
def test_a_run_that_cannot_start_says_why(run, options, words):
    result = run({}, *options)
    assert result.returncode == 2
    assert words in result.stderr
