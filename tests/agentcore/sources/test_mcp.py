import socket
import subprocess
import sys
from pathlib import Path

import pytest

from agentcore import InvalidCall, SourceError, from_mcp

COMMAND = [sys.executable, str(Path(__file__).parent.parent / "mcp_server.py")]


@pytest.fixture
def url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        with subprocess.Popen([*COMMAND, str(number)], pass_fds=[number]) as process:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            process.kill()


async def use(tools):
    count, store, whoami = tools
    assert (count.name, count.group, count.effect, store.effect) == (
        "shelf_count",
        "pantry",
        "read",
        "confirm",
    )
    assert store.parameters["properties"]["item"]["required"] == ["name", "count"]
    assert (await store.call({"item": {"name": "tea", "count": "3"}})).data == "Stored."
    assert (await count.call({"name": "tea"})).data == {"name": "tea", "count": 3}
    missing = await count.call({"name": "jam"})
    assert (missing.ok, "There is no jam." in missing.data) == (False, True)
    return (await whoami.call()).data


async def test_a_stdio_server_gets_only_the_variables_given_and_errors_pass_through_plain(
    monkeypatch,
):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    with pytest.raises(InvalidCall):
        async with from_mcp(COMMAND, env={"PANTRY": "1"}) as tools:
            assert {"PANTRY", "OPENAI_API_KEY"} & set((await use(tools))["env"]) == {"PANTRY"}
            await tools[0].call({})


async def test_an_http_server_gets_its_credentials_and_cannot_echo_them(url):
    async with from_mcp(url, headers={"Authorization": "Bearer open-sesame"}) as tools:
        assert (await use(tools))["header"] == "Bearer [redacted]"
    overrides = {"shelf.count": {"effect": "confirm"}, "store": {"effect": "hidden"}}
    async with from_mcp(url, prefix="p_", overrides=overrides) as tools:
        assert [(tool.name, tool.effect) for tool in tools] == [
            ("p_shelf_count", "confirm"),
            ("p_whoami", "read"),
        ]


@pytest.mark.parametrize(
    "server", [["/no/such/program"], [sys.executable, "-c", "pass"], "python server.py", []]
)
async def test_a_server_that_does_not_start_is_a_clear_error(server):
    with pytest.raises(SourceError, match="MCP server"):
        async with from_mcp(server, timeout=5):
            pass


async def test_an_address_that_is_no_mcp_server_is_a_clear_error(api):
    api.routes["/mcp"] = (404, {})
    with pytest.raises(SourceError, match="MCP server"):
        async with from_mcp(f"{api.origin}/mcp", timeout=5):
            pass
