import asyncio
import json
import os
import sys

import pytest

from agentcore import InvalidCall, SourceError, from_scripts

ECHO = """import json, os, sys
print(json.dumps(dict(words=sys.argv[1:], stdin=json.load(sys.stdin), env=dict(os.environ))))"""


@pytest.fixture
def script(tmp_path):
    def make(*words, code=ECHO, **entry):
        (tmp_path / "run.py").write_text(code)
        listing = {
            "scripts": {"run": {"command": [sys.executable, "-S", "run.py", *words], **entry}}
        }
        (tmp_path / "jobs.yaml").write_text(json.dumps(listing))
        return from_scripts(tmp_path / "jobs.yaml")[0]

    return make


async def test_an_argument_is_one_word_and_no_shell_reads_it(script):
    tool = script(
        "{text}", "--n={n}", parameters={"text": "string", "n": {"type": "integer", "default": 3}}
    )
    text = "a b; echo $HOME `date` * {n}"
    result = await tool.call({"text": text})
    assert (result.data["words"], result.data["stdin"]) == ([text, "--n=3"], {"text": text, "n": 3})
    assert (tool.effect, tool.group, tool.parameters["required"]) == ("confirm", "jobs", ["text"])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, []),
        ({"all": False}, []),
        ({"all": True, "top": -2, "files": ["a", "b"]}, ["-a", "--top", "-2", "a", "b"]),
    ],
)
async def test_optional_words_leave_with_their_argument(script, given, words):
    parameters = {
        name: {"type": kind, "required": False}
        for name, kind in [("all", "boolean"), ("top", "integer"), ("files", "array")]
    }
    tool = script(["-a", "{all}"], ["--top", "{top}"], "{files}", parameters=parameters)
    assert (await tool.call(given)).data["words"] == words


async def test_an_argument_cannot_become_an_option(script):
    for word, kind, value in [
        ("{x}", "string", "--force"),
        ("{x}.txt", "string", "-o"),
        ("{x}", "array", ["a", "-f"]),
        ("{x}", "string", "a\0"),
    ]:
        with pytest.raises(InvalidCall):
            await script(word, parameters={"x": kind}).call({"x": value})
    result = await script("--", "{x}", parameters={"x": "string"}).call({"x": "-f"})
    assert result.data["words"] == ["--", "-f"]


async def test_a_script_sees_only_the_variables_listed_and_cannot_echo_them(script, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    monkeypatch.setenv("JOB_WORD", "open-sesame")
    env = (await script(env=["JOB_WORD"]).call()).data["env"]
    assert ("OPENAI_API_KEY" in env, env["JOB_WORD"]) == (False, "[redacted]")


async def test_a_non_zero_exit_is_a_failure_with_its_message(script):
    result = await script(code="raise SystemExit('No such report.')").call()
    assert (result.ok, result.data) == (
        False,
        {"exit_code": 1, "output": "", "errors": "No such report."},
    )


async def test_endless_output_is_stopped_at_its_limit(script):
    result = await script(code="while True: print('x' * 99)", max_output=1000).call()
    assert (result.ok, len(result.data["output"]) <= 1000) == (False, True)
    assert "1,000 bytes" in result.data["stopped"]


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_a_stopped_script_takes_its_children_with_it(script, tmp_path, is_cancelled):
    os.mkfifo(tmp_path / "alive")
    code = "import os, time; pipe = open('alive', 'w'); os.fork(); time.sleep(30)"
    task = asyncio.create_task(script(code=code, timeout=30 if is_cancelled else 1).call())
    with await asyncio.to_thread(open, tmp_path / "alive") as pipe:
        if is_cancelled:
            task.cancel()
        # The pipe ends only when both processes have.
        assert await asyncio.wait_for(asyncio.to_thread(pipe.read), 10) == ""
    await asyncio.wait([task])
    assert task.cancelled() if is_cancelled else "1 seconds" in task.result().data["stopped"]


async def test_a_script_cancelled_as_it_starts_takes_its_children_with_it(
    script, tmp_path, monkeypatch
):
    os.mkfifo(tmp_path / "alive")
    loop = asyncio.get_running_loop()
    connect, cancelled = loop.connect_write_pipe, asyncio.Event()

    async def connect_late(*arguments):
        await cancelled.wait()
        return await connect(*arguments)

    monkeypatch.setattr(loop, "connect_write_pipe", connect_late)
    code = "import os, time; os.fork() or (open('alive', 'w'), time.sleep(30)); time.sleep(30)"
    task = asyncio.create_task(script(code=code).call())
    with await asyncio.to_thread(open, tmp_path / "alive") as pipe:
        task.cancel()
        cancelled.set()
        assert await asyncio.wait_for(asyncio.to_thread(pipe.read), 10) == ""
    await asyncio.wait([task])


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("{command: ls -l}", "list of words"),
        ("{command: [ls, {path}], parameters: {path: string}}", "quotes"),
        ("{command: [ls, '{path}']}", "not in `parameters`"),
        ("{command: ['{program}'], parameters: {program: string}}", "may not choose the program"),
        ("{command: [ls], parameters: {path: text}}", "needs a type"),
        ("{command: [ls], timout: 5}", "Did you mean `timeout`"),
        ("{command: [ls], timeout: 5s}", "positive numbers"),
        ("{command: [ls], effect: safe}", "Use one of"),
    ],
)
def test_a_mistake_in_the_file_names_the_script_and_the_cause(tmp_path, entry, problem):
    (tmp_path / "jobs.yaml").write_text(f"scripts:\n  show: {entry}")
    with pytest.raises(SourceError, match=f"script show: .*{problem}"):
        from_scripts(tmp_path / "jobs.yaml")
