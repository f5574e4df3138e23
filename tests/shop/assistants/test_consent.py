import pytest
from django.test import Client

from shop.assistants.models import Grant
from tests.shop.assistants.program import RETURN, Program, answer_in, as_mcp, register, works


def test_the_page_shows_the_host_and_the_name_stays_text(user, settings):
    policy = settings.CONTENT_SECURITY_POLICY
    strict = policy["DIRECTIVES"] | {"form-action": ["'self'"]}
    settings.CONTENT_SECURITY_POLICY = policy | {"DIRECTIVES": strict}
    page = Program(user, register(client_name="<b>Claude</b>").json()["client_id"]).page()
    assert "<strong>assistant.example</strong>" in page.text
    assert "&lt;b&gt;Claude" in page.text and "<b>" not in page.text
    sent = page["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in sent and "form-action" not in sent


def test_either_answer_goes_back_with_the_state_and_the_issuer(program):
    for verdict, word in (("decline", "error"), ("allow", "code")):
        assert not Grant.objects.exists()
        link = program.answer(verdict)["Location"]
        answer = answer_in(link)
        assert link.startswith(f"{RETURN}?") and word in answer
        assert (answer["state"], answer["iss"]) == ("a b&c", "http://testserver")


def test_the_customer_is_always_asked_and_no_other_site_can_answer(program, user):
    program.connect()
    assert program.page(approval_prompt="auto", prompt="none").status_code == 200
    program.browser = Client(enforce_csrf_checks=True)
    program.browser.force_login(user)
    program.answer()
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    "changed",
    [
        {"client_id": None},
        {"client_id": "nobody"},
        {"client_id": "a\0b"},
        {"redirect_uri": "https://other.example/back"},
        {"redirect_uri": f"{RETURN}/more"},
        {"redirect_uri": "https://assistant.example:8443/back"},
        {"redirect_uri": "https://[/"},
    ],
)
def test_nobody_is_sent_to_an_address_that_was_not_registered(program, changed):
    for reply in (program.page(**changed), program.answer(**changed)):
        assert reply.status_code == 400 and "?error=" not in reply.text


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "x" * 200}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": "code token"}, "unauthorized_client"),
        ({"resource": "http://testserver/api/v1/"}, "invalid_target"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_faulty_request_cannot_be_allowed_and_has_a_way_back(program, changed, error):
    reply = program.answer(**changed)
    assert reply.status_code == 400 and f"{RETURN}?error={error}&amp;" in reply.text
    assert not Grant.objects.exists()


@pytest.mark.parametrize("resource", [None, "HTTP://TestServer/mcp/", "http://testserver"])
def test_however_the_resource_is_spelt_the_token_is_for_this_host_alone(program, resource):
    code = program.code(resource=resource)
    tokens = program.redeem(code, **({"resource": resource} if resource else {})).json()
    assert works(tokens) and as_mcp(tokens, HTTP_HOST="localhost").status_code == 401


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_a_program_on_the_customers_computer_may_listen_on_any_port(user, host):
    made = register(redirect_uris=[f"http://{host}:1234/back"]).json()
    program = Program(user, made["client_id"], f"http://{host}:5678/back")
    assert "Any program on this device" in program.page().text
    assert works(program.connect())


@pytest.mark.parametrize(
    ("asked", "ticked", "granted"),
    [
        (None, True, "read write"),
        ("openid mcp offline_access", True, "read write offline_access"),
        ("read write", False, "read"),
        ("read", True, "read"),
    ],
)
def test_a_token_has_no_more_than_was_both_asked_and_allowed(program, asked, ticked, granted):
    tokens = program.connect(scope=asked, write=ticked)
    renewed = program.refresh(tokens, scope="read write offline_access").json()
    assert tokens["scope"] == renewed["scope"] == granted
    refused = as_mcp(renewed, "/api/v1/cart/items/", "post").status_code == 403
    assert refused == ("write" not in granted)
