import base64
from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.test import Client
from django.utils import timezone

from shop.assistants import connections
from shop.assistants.models import AccessToken, Grant, RefreshToken
from shop.privacy import erasure
from tests.shop import factories
from tests.shop.assistants.program import Program, as_mcp, register, works
from tests.shop.test_races import at_once


def after(**time):
    return time_machine.travel(timezone.now() + timedelta(**time))


def test_a_code_needs_its_verifier_client_and_address_and_works_once(program):
    code = program.code()
    for wrong in (
        {"code_verifier": "w" * 50},
        {"code_verifier": ""},
        {"client_id": register().json()["client_id"]},
        {"client_id": "a\0b"},
        {"redirect_uri": "https://assistant.example/other"},
        {"resource": "https://other.example/mcp"},
    ):
        assert program.redeem(code, **wrong).status_code == 400
    with after(minutes=6):
        assert program.redeem(code).json()["error"] == "invalid_grant"
    assert works(program.redeem(code).json())
    assert program.redeem(code).json()["error"] == "invalid_grant"


@pytest.mark.parametrize("grant", ["password", "client_credentials", "openid", ""])
def test_there_is_no_other_grant(program, user, grant):
    reply = program.post(grant_type=grant, username=user.email, password="secret")
    assert (reply.status_code, reply.json()["error"]) == (400, "unsupported_grant_type")


def test_a_client_with_a_secret_must_send_it_and_no_secret_is_stored(user):
    made = register(token_endpoint_auth_method="client_secret_post").json()
    program, secret = Program(user, made["client_id"]), made["client_secret"]

    def basic(text):
        return {"Authorization": f"Basic {base64.b64encode(text.encode()).decode()}"}

    code = program.code()
    assert program.redeem(code).status_code == 401
    assert program.redeem(code, client_secret="wrong").status_code == 401
    for wrong in (f"{program.id}:wrong", "no colon", "a\0:b"):
        assert program.redeem(code, headers=basic(wrong)).status_code == 401
    first = program.redeem(code, client_secret=secret).json()
    tokens = program.refresh(first, client_id="", headers=basic(f"{program.id}:{secret}")).json()
    assert works(tokens)
    models = apps.get_app_config("assistants").get_models()
    stored = str([list(model.objects.values()) for model in models])
    for text in (secret, tokens["access_token"], tokens["refresh_token"]):
        assert text not in stored


def test_a_token_lasts_an_hour_and_an_idle_connection_ninety_days(program):
    tokens = program.connect()
    with after(days=91):
        assert program.refresh(tokens).json()["error"] == "invalid_grant"
    with after(minutes=61):
        assert not works(tokens) and works(program.refresh(tokens).json())


def test_a_used_refresh_token_is_refused_and_unless_it_is_a_retry_ends_the_connection(program):
    first = program.connect()
    second = program.refresh(first).json()
    assert program.refresh(first).json()["error"] == "invalid_grant"
    assert works(second) and not works(first)
    with after(minutes=2):
        assert program.refresh(first).json()["error"] == "invalid_grant"
        assert not works(second) and program.refresh(second).status_code == 400


@pytest.mark.postgres
def test_of_requests_at_once_one_gets_tokens_and_none_outlives_a_disconnection(
    transactional_db, program, user
):
    def winner(request):
        [tokens] = [reply.json() for reply in at_once(*[request] * 4) if reply.status_code == 200]
        return tokens

    code = program.code()
    first = winner(lambda: program.redeem(code))
    second = winner(lambda: program.refresh(first))
    assert works(second) and AccessToken.objects.count() == 1
    at_once(lambda: program.refresh(second), lambda: connections.end(user))
    assert not AccessToken.objects.exists()


def test_a_token_opens_nothing_but_mcp_and_none_of_staffs_powers():
    tokens = Program(factories.owner()).connect()
    headers = {"Authorization": f"Bearer {tokens['access_token']}", "chat.mcp": "1"}
    for reply in (
        Client().get("/api/v1/orders/", headers=headers),
        Client().post("/api/v1/orders/", headers=headers),
        as_mcp(tokens, "/api/v1/staff/orders/"),
    ):
        assert reply.status_code == 401 and "only at /mcp" in reply.text
    assert works(tokens) and not works({"access_token": tokens["refresh_token"]})


def change_password(user):
    user.set_password("another long one")
    user.save()


def block_for_a_while(user):
    staff = Client()
    staff.force_login(factories.owner())
    for active in (False, True):
        path = f"/api/v1/staff/customers/{user.pk}/"
        assert staff.patch(path, {"is_active": active}, "application/json").status_code == 200


@pytest.mark.parametrize("ending", [change_password, block_for_a_while, erasure.erase])
def test_what_ends_an_account_or_its_password_ends_its_assistants(program, user, ending):
    others = Program(factories.customer(email="other@example.com"), program.id).connect()
    tokens, code = program.connect(), program.code()
    user.name = "Ann"
    user.save()
    assert works(tokens)
    ending(user)
    assert not works(tokens) and works(others)
    assert program.refresh(tokens).status_code == program.redeem(code).status_code == 400
    for model in (Grant, AccessToken, RefreshToken):
        assert not model.objects.filter(user=user).exists()


@pytest.mark.postgres
def test_a_customer_sees_exports_and_disconnects_their_own_alone(program, user):
    other = Program(factories.customer(email="other@example.com"), program.id)
    others, kept = other.connect(), Program(user).connect(write=False)
    laptop, phone = program.connect(), program.connect()
    mine, read_only = program.browser.get("/account/assistants/").context["page_obj"].rows
    assert (mine.hosts, mine.read_only, read_only.read_only) == (["assistant.example"], False, True)
    exported = program.browser.get("/api/v1/account/export/").json()["more"]["assistants"]
    assert [each["name"] for each in exported] == ["Ask", "Ask"]
    program.browser.post(f"/account/assistants/{mine.client}/delete/")
    assert [works(each) for each in (laptop, phone, kept, others)] == [False, False, True, True]
    assert program.refresh(laptop).status_code == 400


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_an_assistant_can_give_its_own_token_back(program, user, kind):
    tokens = program.connect()
    assert Program(user).post("/oauth/revoke/", token=tokens[kind]).status_code == 200
    assert works(tokens)
    assert program.post("/oauth/revoke/", token=tokens[kind]).status_code == 200
    assert not works(tokens) and program.refresh(tokens).status_code == 400
    assert "No assistant is connected" in program.browser.get("/account/assistants/").text
