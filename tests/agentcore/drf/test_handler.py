import asyncio
import json
import threading

import pytest
from django.db import connection
from django.db.backends.signals import connection_created
from django.test.utils import CaptureQueriesContext

from agentcore import Request
from agentcore.drf import (
    Caller,
    IdentityChanged,
    MiddlewareRefused,
    Pool,
    run_as_view,
    send,
    sender,
)

ECHO = Request("GET", "/api/v1/echo/")
JSON = {"Content-Type": "application/json"}


def caller_with(**headers):
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"scheme": "wss", "client": ("192.0.2.7", 1), "headers": pairs}
    return Caller.from_scope({**scope, "headers": [(b"host", b"localhost:9"), *pairs]})


def echo(caller, request=ECHO):
    return json.loads(send(caller, request).body)


def test_a_call_carries_the_handshakes_host_scheme_address_and_cookies(person, client):
    client.force_login(ann := person())
    caller = caller_with(cookie=f"sessionid={client.session.session_key}")
    seen = echo(caller)
    assert (seen["user"], seen["address"]) == (ann.pk, "192.0.2.7")
    assert seen["url"] == "https://localhost:9/api/v1/echo/"
    assert echo(caller)["cookies"]["seen"] == "a; b"


@pytest.mark.parametrize("in_session", [False, True])
def test_a_write_by_cookie_passes_the_csrf_check(person, client, settings, in_session):
    settings.CSRF_USE_SESSIONS = in_session
    client.force_login(person())
    caller = caller_with(cookie=f"sessionid={client.session.session_key}")
    assert send(caller, Request("POST", "/api/v1/wishes/", "", JSON, b'{"show":1}')).status == 200


def test_checking_the_identity_leaves_a_token_its_restrictions(person, theatre):
    theatre.tokens["read-ann"] = person().pk
    caller = caller_with(authorization="Bearer read-ann")
    caller.identity = f"user:{theatre.tokens['read-ann']}"
    assert echo(caller)["auth"] == "read-ann"
    assert send(caller, Request("POST", "/api/v1/bookings/", "", JSON, b"{}")).status == 403


def test_a_calls_own_headers_cannot_replace_the_callers(person):
    ann, bob = person(), person("bob")
    forged = {"Authorization": f"Bearer {bob.token}", "Host": "127.0.0.1"}
    seen = echo(
        caller_with(authorization=f"Bearer {ann.token}"), Request("GET", ECHO.path, "", forged)
    )
    assert seen["user"] == ann.pk
    assert "localhost:9" in seen["url"]


def test_the_view_never_runs_for_someone_who_has_changed(person, theatre):
    caller = caller_with(authorization=f"Bearer {person().token}")
    caller.identity = "user:0"
    with pytest.raises(IdentityChanged):
        send(caller, Request("POST", "/api/v1/donations/", "", JSON, b'{"amount":1}'))
    assert theatre.donations == []


def test_the_sites_middleware_can_turn_a_caller_away(theatre):
    with pytest.raises(MiddlewareRefused, match="400"):
        run_as_view(Caller(headers={"host": "other.example"}), lambda request: None)


def test_a_stand_in_for_the_view_needs_no_sign_in_and_opens_no_transaction(
    theatre, transactional_db, settings, monkeypatch, caplog
):
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)
    login_required = "django.contrib.auth.middleware.LoginRequiredMiddleware"
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, login_required]
    with CaptureQueriesContext(connection) as queries:
        assert run_as_view(caller_with(), lambda request: request.user.is_anonymous)
    assert "BEGIN" not in str(queries.captured_queries)
    assert not caplog.records


async def test_jobs_run_side_by_side():
    pool, together = Pool(6), threading.Barrier(6, timeout=5)
    assert sorted(await asyncio.gather(*(pool.run(together.wait) for _ in range(6)))) == [*range(6)]


@pytest.mark.postgres
async def test_a_thousand_calls_leak_no_connection(theatre, transactional_db):
    wrappers = set()

    def opened(connection, **kwargs):
        wrappers.add(connection)

    connection_created.connect(opened)
    through_pool = sender(caller_with(), Pool(4))
    responses = await asyncio.gather(*(through_pool(ECHO) for _ in range(1000)))
    assert {response.status for response in responses} == {200}
    assert 1 <= len(wrappers) <= 4
    assert not any(w.in_atomic_block or (w.connection and w.vendor != "sqlite") for w in wrappers)
