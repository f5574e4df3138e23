import json
import subprocess
import sys
from contextlib import nullcontext

import pytest
from playwright.sync_api import sync_playwright

from agentcore import ModelError, Usage
from agentcore.evaluation import command
from agentcore.evaluation.setups import parse_model
from tests.agentcore.evaluation.pantry import by_prompt, pantry
from tests.conftest import ROOT
from tests.scripted_model import ScriptedModel, call, say

PLANTED = "<img src=x onerror=alert(1)>"
CASES = (
    'prompt,tool,arguments,topic\nJam,search,{"q": "jam"},jars\nHello,,,talk\nRain,weather,,talk\n'
)
SCRIPT = {"Jam": [call("search", q="jam")], "Hello": [], "Rain": [say(PLANTED)]}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text(CASES)
    with ScriptedModel(always=by_prompt(SCRIPT)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def main(server, capsys):
    def main(*options):
        status = command.main(["cases.csv", *options], lambda _: nullcontext(pantry()), prog="e")
        out, err = capsys.readouterr()
        return status, (out or err).splitlines()[-1]

    return main


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ([], (1, "2 of 3 passed")),
        (["--threshold", "66"], (0, "2 of 3 passed")),
        (["--threshold", "67%"], (1, "2 of 3 passed")),
        (["-k", "2"], (1, "4 of 6 passed")),
        (["--topic", "jars"], (0, "1 of 1 passed")),
        (["--sample", "2"], (0, "2 of 2 passed")),
    ],
)
def test_the_last_line_counts_the_trials_and_the_status_follows_the_threshold(
    main, options, outcome
):
    assert main(*options) == outcome


def test_selection_only_asks_no_model(main, server):
    assert main("--selection-only") == (0, "2 of 2 passed")
    assert not server.requests


def test_each_model_is_run_with_each_set_of_instructions(main, server, tmp_path):
    (tmp_path / "terse.md").write_text("Be terse.")
    with ScriptedModel(always=say("No.")) as other:
        models = ["--model", "big", "--model", f"small,url={other.url},price=1/2"]
        sets = ["--instructions", "default", "--instructions", "terse.md"]
        assert main(*models, *sets, "--threshold", "50") == (1, "6 of 12 passed")
    setups = json.loads((tmp_path / "evaluation-report.json").read_text())["setups"]
    assert [(each["setup"], each["passed"], each["cost"]) for each in setups] == [
        ("big + default", 2, None),
        ("big + terse", 2, None),
        ("small + default", 1, 0.00036),
        ("small + terse", 1, 0.00036),
    ]
    assert ["Be terse." in seen.instructions for seen in other.requests] == [False] * 3 + [True] * 3
    assert {seen.body["model"] for seen in server.requests} == {"big"}
    assert "scripted" not in other.requests[0].headers["authorization"]


def test_answers_are_judged_after_the_trials_unless_that_is_turned_off(main, server, tmp_path):
    (tmp_path / "cases.csv").write_text("prompt,tool,response\nHello,,Greets\nHello,,\n")
    server.script(say("Hi."), say("Hi."), say("No, it is curt."))
    assert main() == (0, "2 of 2 passed")
    assert "it is curt" in (tmp_path / "evaluation-report.html").read_text()
    assert main("--no-judge") == (0, "2 of 2 passed")
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["more.csv"], "more.csv: No such file"),
        (["--instructions", "gone.md"], "gone.md: No such file"),
        (["--report", "cases.csv"], "must end in .html"),
        (["--report", "cases.csv/report.html"], "Choose another --report"),
        (["--topic", "tea"], "There are: jars, talk."),
        (["--model", "m,price=1"], "IN/OUT"),
        (["--model", "m,colour=red"], "Write a model as"),
    ],
)
def test_bad_input_is_refused_before_any_request_is_paid_for(main, server, options, words):
    status, line = main(*options)
    assert (status, server.requests) == (2, [])
    assert words in line


def test_a_threshold_that_may_be_a_fraction_is_refused(main):
    with pytest.raises(SystemExit):
        main("--threshold", "0.9")


def test_a_model_has_no_fallback_and_its_key_is_named_by_its_variable(server):
    environ = server.env | {"AGENT_FALLBACK_MODEL": "other"}
    model, price = parse_model("price=2/10/1", environ)
    assert (model.name, model.fallback) == ("scripted", None)
    assert price.of(Usage(1_000_000, 100_000, cached_tokens=500_000)) == 2.5
    with pytest.raises(ModelError) as raised:
        parse_model("m,key=sk-secret", environ)
    assert "sk-secret" not in str(raised.value)


def test_the_report_stands_alone_and_shows_a_models_words_as_text(main, chromium, tmp_path):
    main()
    with sync_playwright() as playwright:
        page, fetched = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "evaluation-report.html").as_uri())
        assert page.locator("h1").inner_text() == "2 of 3 passed"
        track, fill = (page.locator(each).first.bounding_box() for each in (".track", ".fill"))
        assert fill["width"] / track["width"] == pytest.approx(2 / 3, abs=0.01)
        page.get_by_text("weather was not called.").click()
        assert page.get_by_text(PLANTED).is_visible()
        assert len(fetched) == 1


def test_the_harness_needs_no_django():
    probe = "import sys, agentcore.evaluation.command; print('django' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=ROOT).strip() == b"False"
