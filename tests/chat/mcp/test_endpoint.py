import pytest
import time_machine
from mcp import MCPError

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture
def post(browser_of, ann):
    client = browser_of(headers={"Accept": "application/json, text/event-stream"})

    def send(token=ann.token, body=LIST, **headers):
        if token:
            headers["Authorization"] = f"Bearer {token}"
        return client.post("/mcp", json=body, headers=headers)

    return send


def test_a_request_needs_no_handshake_session_or_redirect(post):
    answer = post()
    assert answer.status_code == 200 and answer.json()["result"]["tools"]
    assert not {"mcp-session-id", "set-cookie"} & set(answer.headers)


def test_a_missing_or_wrong_token_gets_a_bearer_challenge(post):
    missing, wrong = post(token=None), post(token="nonsense")
    assert (missing.status_code, missing.headers["www-authenticate"]) == (401, "Bearer")
    assert wrong.status_code == 401 and "invalid_token" in wrong.headers["www-authenticate"]


def test_cookies_are_not_enough(browser, server):
    assert browser.post("/mcp", json=LIST, headers={"Origin": server.url}).status_code == 401
    wrong = {"Authorization": "Bearer nonsense"}
    assert browser.post("/mcp", json=LIST, headers=wrong).status_code == 401


def test_only_trusted_origins_and_hosts_are_served(post, server, settings):
    settings.CLERK = {**settings.CLERK, "ORIGINS": ["https://app.example"]}
    assert post(Origin=server.url).status_code == 200
    assert post(Origin="https://app.example").status_code == 200
    assert post(Origin="https://other.example").status_code == 403
    assert post(Origin="null").status_code == 403
    assert post(Host="other.example").status_code == 403


def test_a_revoked_token_stops_at_once(assistant, theatre):
    assistant.call("shows_list")
    theatre.tokens.clear()
    with pytest.raises(MCPError, match="not valid"):
        assistant.call("shows_list")


def test_requests_share_the_chats_rate(post, connect, ann, person, limits):
    limits(ACTIONS_PER_MINUTE=3)
    with time_machine.travel("2030-01-01 12:00:05"):
        connect(ann).call("shows_list")
        assert [post().status_code for _ in range(3)] == [200, 200, 429]
        assert 0 < int(post().headers["retry-after"]) <= 55
        assert post(token=person("bob").token).status_code == 200


def test_a_body_past_the_limit_is_refused(post):
    assert post(body={**LIST, "params": {"cursor": "x" * 70_000}}).status_code == 413


@pytest.mark.parametrize("version", ["2025-06-18", "2026-07-28"])
@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b"[" * 30_000 + b"]" * 30_000], ids=len)
def test_a_body_that_is_no_request_gets_400(browser_of, ann, version, body):
    headers = {
        "Authorization": f"Bearer {ann.token}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": version,
    }
    assert browser_of().post("/mcp", content=body, headers=headers).status_code == 400


def test_there_is_no_stream_to_hold_open(browser_of, ann):
    headers = {"Authorization": f"Bearer {ann.token}", "Accept": "text/event-stream"}
    assert browser_of().get("/mcp", headers=headers).status_code == 405
