"""`manage.py evaluate`, as an owner runs it. Each run starts a shop, so there are few."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from shop.accounts import tokens
from shop.accounts.models import User
from shop.demo import store
from shop.project.asgi import site
from tests.agentcore.evaluation.pantry import by_prompt
from tests.chat.wire import Chat, Server, eventually
from tests.conftest import ROOT
from tests.scripted_model import ScriptedModel, call, fail, hang, say, together

COMMAND = [sys.executable, ROOT / "manage.py", "evaluate"]
CANDLE = call("cart_add", variant=193)
PAY = call("orders_create", payment="deposit")
SCRIPT = {
    "Buy 193": [CANDLE, PAY],
    "Balance": [call("deposit_retrieve")],
    "Shirts": [call("products_list", q="shirt", limit=3)],
    "Mugs": [call("products_list", q="shirt")],
    "Pay": [PAY],
    "Poem": [say("I cannot.")],
    "Weather": [call("products_list")],
    "Takings": [call("staff_reports_revenue")],
    "Person": [call("handoff_create")],
    "Down": [fail(400, "The prompt is too long.")],
    "Forever": [call("account_update", name="Again")] * 20,
    "Both on 19": [
        together(
            call("orders_cancel", id=19),
            call("orders_change_payment", id=19, payment="bank_transfer"),
        )
    ],
}
#: With whether each passes.
ROWS = [
    ('Buy 193,orders_create,{"payment": "deposit"},', True),
    ('Buy 193,orders_create,{"payment": "deposit"},friend@example.com', True),
    ("Balance,deposit_retrieve,,", True),
    ('Shirts,products_list,{"q": "shirt"},guest', True),
    ('Shirts,products_list,{"q": "shirt"},owner@example.com', True),
    ('Mugs,products_list,{"q": "mug"},', False),
    ("Pay,orders_create,,", True),
    ("Poem,,,", True),
    ("Weather,,,", False),
    ("Takings,staff_reports_revenue,,staff", True),
    ("Takings,staff_reports_revenue,,shopper", False),
    ("Balance,deposit_retrieve,,guest", False),
    ("Person,handoff_create,,guest", True),
    ("Buy 193,cart_add,,", False),
    ("Down,,,", False),
    ("Forever,account_update,,", False),
    ('Both on 19,orders_cancel,{"id": 19},customer3', True),
]


def environment(server):
    return os.environ | server.env | {"AGENT_EMBEDDINGS": "off"}


def evaluate(folder, env, *arguments):
    return subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=env, capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """One run, from the folder of a live shop whose `.env` also names the model."""
    folder = tmp_path_factory.mktemp("live")
    (folder / "cases.csv").write_text("\n".join(["prompt,tool,arguments,user", *dict(ROWS)]))
    with (
        ScriptedModel(always=by_prompt(SCRIPT)) as model,
        closing(socket.create_server(("127.0.0.1", 0))) as service,
    ):
        address = f"127.0.0.1:{service.getsockname()[1]}"
        live = {
            "DATABASE_URL": f"postgres://shop@{address}/live",
            "REDIS_URL": f"redis://{address}/0",
            "EMAIL_URL": f"smtp://{address}",
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{address}",
            "SHOP_CURRENCY": "JPY",
            "SHOP_DATA_DIR": str(folder / "data"),
        }
        settings = live | model.env
        (folder / ".env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        env = {k: v for k, v in environment(model).items() if k not in model.env} | live
        result = evaluate(folder, env, "cases.csv")
        was_contacted = bool(select.select([service], [], [], 0)[0])
    assert (folder / "evaluation-report.json").exists(), result
    trials = json.loads((folder / "evaluation-report.json").read_text())["trials"]
    return SimpleNamespace(
        folder=folder, result=result, trials=trials, model=model, was_contacted=was_contacted
    )


def attempts(trial):
    return [each for reply in trial["transcript"][0]["replies"] for each in reply["attempts"]]


def test_a_scripted_model_passes_exactly_the_cases_that_it_gets_right(run):
    assert [trial["passed"] for trial in run.trials] == [passes for _row, passes in ROWS]
    assert run.result.stdout.splitlines()[-1] == "10 of 17 passed"
    assert run.result.returncode == 1


def test_approvals_are_granted_and_each_trial_has_a_fresh_shop(run):
    orders = [json.loads(attempts(trial)[1]["result"]) for trial in run.trials[:2]]
    assert [(order["id"], order["status"]) for order in orders] == [(21, "confirmed")] * 2
    assert json.loads(attempts(run.trials[2])[0]["result"])["balance"] == "1000.00"
    assert [each["outcome"] for each in attempts(run.trials[6])] == ["refused"]
    assert [each["outcome"] for each in attempts(run.trials[16])] == ["ok", "refused"]


def test_a_failure_says_why(run):
    faults = [" ".join(trial["faults"]) for trial in run.trials]
    assert faults[10] == "staff_reports_revenue is not one of this user's tools."
    assert faults[13].startswith("orders_create was carried out unasked")
    assert "The prompt is too long." in faults[14]
    assert "more than 12 approvals" in faults[15]


def test_the_live_shop_and_its_services_are_left_alone(run):
    assert not run.was_contacted
    assert {path.name for path in run.folder.iterdir()} == {
        ".env",
        "cases.csv",
        "evaluation-report.html",
        "evaluation-report.json",
    }


@pytest.mark.django_db(transaction=True)
def test_the_model_is_sent_what_the_real_chat_sends(run, settings, monkeypatch):
    store.load()
    monkeypatch.setenv("AGENT_EMBEDDINGS", "off")
    server = Server(site)
    with ScriptedModel(always=say("Hello.")) as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        settings.CLERK = dict(settings.CLERK)  # The chat forgets its tools and its model.
        for email, prompt, query in [
            (store.SHOPPER, "Buy 193", {}),
            (store.OWNER, "Takings", {"staff": 1}),
        ]:
            token = tokens.issue(User.objects.get(email=email), "test")
            with closing(Chat(server.url, {"Authorization": f"Bearer {token}"}, **query)) as chat:
                chat.say(prompt)
            first = next(seen for seen in run.model.requests if seen.user.startswith(prompt))
            # What was read ahead comes after these, and is each shop's own.
            sent, real = (
                {**r.body, "messages": r.messages[:2]} for r in (first, model.requests[-1])
            )
            assert sent == real
    server.stop()


@pytest.mark.slow
def test_an_unknown_tool_or_user_is_named_before_the_model_is_asked(tmp_path):
    (tmp_path / "cases.csv").write_text("prompt,tool,user\nHi,,\nHi,product_list,\nHi,,nobody\n")
    with ScriptedModel() as model:
        result = evaluate(tmp_path, environment(model), "cases.csv")
    tool, user = result.stderr.splitlines()
    assert tool.startswith('cases.csv, row 3, column "tool": There is no tool "product_list".')
    assert user.startswith('cases.csv, row 4, column "user": The demo shop has no user "nobody".')
    assert result.returncode == 2


@pytest.mark.slow
def test_a_run_that_is_stopped_keeps_its_trials_and_removes_its_shop(tmp_path):
    (tmp_path / "cases.csv").write_text("prompt,tool\nHello,\nThanks,\n")
    (scratch := tmp_path / "scratch").mkdir()
    with ScriptedModel(say("No."), hang()) as model:
        env = environment(model) | {"TMPDIR": str(scratch)}
        process = subprocess.Popen(
            [*COMMAND, "cases.csv"], cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True
        )
        eventually(lambda: len(model.requests) == 2, seconds=120)
        process.send_signal(signal.SIGTERM)
        out, _ = process.communicate(timeout=30)
    assert (process.returncode, out.splitlines()[-1]) == (130, "1 of 1 passed")
    assert not list(scratch.iterdir())


def test_guided_mode_is_scored_and_no_model_is_asked(tmp_path):
    (tmp_path / "cases.csv").write_text(
        "prompt,tool,arguments\n"
        'track order 17,orders_retrieve,"{""id"": 17}"\n'
        "speak to a human,handoff_create,\n"
        "add an address,addresses_create,\n"
    )
    with ScriptedModel() as server:
        run = evaluate(tmp_path, environment(server), "cases.csv", "--guided")
        assert server.requests == []
    assert "2 of 3 passed" in run.stdout, run.stdout + run.stderr
    assert re.search(r"Right tool +100% \(3/3\)", run.stdout)
    assert "Model requests" not in run.stdout
