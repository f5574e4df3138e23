"""`/mcp/public`, and what a site sets for OAuth and for clients in a browser."""

import pytest
import time_machine

from chat.core import personal_data, runtime
from chat.models import Trace
from tests.chat.mcp.client import connected

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "shows_list"}}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def clerk(theatre, transactional_db, settings):
    def change(**keys):
        settings.CLERK = {**settings.CLERK, **keys}

    return change


def test_a_site_has_no_public_address_until_it_names_tools(clerk, browser_of):
    assert browser_of(headers=ACCEPT).post("/mcp/public", json=CALL).status_code == 404


def test_only_reads_are_public_and_nobody_is_signed_in(clerk, server, ann):
    clerk(PUBLIC_TOOLS=[tool.name for tool in runtime.site().toolbox])
    with connected(server.url, ann.token, path="/mcp/public") as assistant:
        tools = assistant.tools()
        assert assistant.call("shows_list", q="hamlet")
        assert "credentials" in assistant.refusal("bookings_list")
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert not any(runtime.is_for_staff(runtime.site().toolbox[name]) for name in tools)
    assert {trace.person for trace in Trace.objects.all()} == {None}


@pytest.mark.parametrize("limit", ["ACTIONS_PER_MINUTE", "PUBLIC_REQUESTS_PER_MINUTE"])
def test_strangers_requests_and_their_traces_are_limited(clerk, browser_of, limit):
    clerk(PUBLIC_TOOLS=["shows_list"], LIMITS={limit: 3, "PUBLIC_TRACES_PER_HOUR": 2})
    page = browser_of(headers={**ACCEPT, "Origin": "https://anywhere.example"})
    with time_machine.travel("2030-01-01 12:00:05"):
        replies = [page.post("/mcp/public", json=CALL) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert replies[0].headers["access-control-allow-origin"] == "*"
    assert "set-cookie" not in replies[0].headers and Trace.objects.count() == 2


def test_a_listed_page_may_call_and_read_where_to_get_a_token(clerk, browser_of, server):
    clerk(MCP_ORIGINS=["https://app.example"], OAUTH_SCOPES=["read", "write"])
    asks = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "mcp-name"}
    listed = browser_of(headers={"Origin": "https://app.example"})
    assert listed.options("/mcp", headers=asks).status_code == 200
    other = browser_of(headers={"Origin": "https://other.example"})
    assert "access-control-allow-origin" not in other.options("/mcp", headers=asks).headers
    metadata = f"{server.url}/.well-known/oauth-protected-resource/mcp"
    hints = f'resource_metadata="{metadata}", scope="read write"'
    missing = listed.post("/mcp/", json=CALL).headers
    assert missing["www-authenticate"] == f"Bearer {hints}"
    assert "WWW-Authenticate" in missing["access-control-expose-headers"]
    wrong = listed.post("/mcp", json=CALL, headers={"Authorization": "Bearer x"}).headers
    assert wrong["www-authenticate"] == f'Bearer error="invalid_token", {hints}'


def test_each_call_is_traced_for_its_user_until_they_are_erased(assistant, ann):
    assistant.call("shows_list")
    assistant.refusal("shows_retrieve", id=99)
    assistant.refusal("shows_retrieve", id="first")
    calls = personal_data.export_calls(ann)
    assert [call["outcome"] for call in calls] == ["done", "failed", "refused"]
    assert calls[1]["record"]["spans"][0]["content"]["arguments"] == {"id": 99}
    personal_data.erase(ann)
    assert not Trace.objects.exists()
