"""The command line and the examples, each run as its users run it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agentcore.recording_api import body, document, record
from tests.agentcore.sources.test_mcp import COMMAND
from tests.scripted_model import call, fail


def run(module, *words, typed="", env=None):
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "AGENT_"))}
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, words)],
        input=typed,
        env={**clean, **(env or {})},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.fixture
def spec(tmp_path):
    operations = {
        "GET /pets": {"operationId": "pets"},
        "POST /pets": {"operationId": "adopt", "requestBody": body(record(name="string"))},
        "GET /odd": {"parameters": [{}]},
    }
    schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    (tmp_path / "api.json").write_text(json.dumps(document(operations, components=schemes)))
    return tmp_path / "api.json"


def test_tools_shows_each_tool_its_size_and_what_was_skipped(spec):
    lines = run("agentcore", "tools", spec).stdout.splitlines()
    functions = json.loads(run("agentcore", "tools", spec, "--json").stdout)
    sizes = [len(json.dumps(function, separators=(",", ":"))) for function in functions]
    assert lines[2].split() == ["adopt", "confirm", str(sizes[1]), "POST", "/pets"]
    assert lines[3].startswith("skipped GET /odd: One of its parameters has no `name`")
    assert lines[4] == f"2 tools, {sum(sizes)} bytes, 1 skipped"


def test_chat_asks_before_each_write_and_prints_no_control_characters(spec, api, server):
    server.script(
        call("adopt", name="Rex"), "Left.\x1b[2J", call("adopt", name="Tom"), "Adopted.", fail(401)
    )
    words = "chat", spec, "--base-url", api.origin, "--credential", "token=PET_TOKEN"
    done = run(
        "agentcore",
        *words,
        typed="Rex\n\nTom\ny\nMore\n",
        env={**server.env, "PET_TOKEN": "sesame"},
    )
    assert [(r.json, r.headers["Authorization"]) for r in api.received] == [
        ({"name": "Tom"}, "Bearer sesame")
    ]
    assert 'Run adopt {"name":"Rex"}? [y/N] Left.\\x1b[2J\n' in done.stdout
    assert (done.returncode, "refused the key" in done.stderr) == (1, True)


def test_a_missing_file_or_model_is_one_sentence(spec):
    for words, problem in [
        (("tools", "nothing.yaml"), "Cannot read"),
        (("chat", spec), "No model"),
    ]:
        done = run("agentcore", *words)
        assert (done.returncode, done.stderr.count("\n"), problem in done.stderr) == (1, 1, True)


def test_fetch_succeeds_with_a_message_when_the_model_cannot_be_had(api, tmp_path):
    api.handle = lambda http, content: http.answer(404, b"{}", {})
    done = run(
        "agentcore",
        "fetch",
        env={"HF_ENDPOINT": api.origin, "HF_HUB_CACHE": str(tmp_path), "HF_HOME": str(tmp_path)},
    )
    assert (done.returncode, "keywords alone" in done.stdout) == (0, True)


def test_the_openapi_example(spec, api, server):
    server.script(call("pets"), "Two pets.")
    done = run("examples.openapi_agent", spec, api.origin, "Which pets?", env=server.env)
    assert (done.stdout, api.last.target) == ("[pets {}]\nTwo pets.\n", "/pets")


def test_the_one_function_example(server):
    server.script(
        call("nearest_places", postcode="ls1 4ap", count=1), "York.", "I only find places."
    )
    run("examples.nearest_places", typed="Near LS1 4AP?\nWrite a poem\n", env=server.env)
    assert server.requests[1].result == [{"name": "York Minster", "km": 36}]
    assert server.requests[2].tools == ["nearest_places"]
    assert "decline everything else" in server.requests[2].instructions


def test_the_mcp_example(server):
    server.script(call("shelf_count", name="rice"), "Two.")
    run("examples.mcp_agent", *COMMAND, typed="Rice?\n", env=server.env)
    assert server.requests[1].result == {"name": "rice", "count": 2}


def test_the_scripts_example(server, tmp_path):
    server.script(
        call("find_in_examples", text="STONEHENGE", ignore_case=True),
        call("make_folder", path=str(tmp_path / "new")),
        "Done.",
    )
    run("examples.scripts_agent", typed="Go\nyes\n", env=server.env)
    assert "nearest_places.py" in server.requests[1].result
    assert (tmp_path / "new").is_dir()
