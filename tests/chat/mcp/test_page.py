from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx2
import pytest
import time_machine
from django.db import connections
from django.utils import timezone

from agentcore.drf import authenticated
from chat.models import Approval
from tests.chat.wire import eventually


def user_from_token(get_response):
    def middleware(request):
        request.user = authenticated(request).user
        return get_response(request)

    return middleware


@pytest.fixture
def asked(assistant):
    return assistant.call("bookings_create", show=1, guests=[{"name": "<script>x</script>"}])


def test_the_page_shows_the_chats_card_and_looking_changes_nothing(asked, browser, theatre):
    page = browser.get(asked["url"], params={"verdict": "approve"})
    assert Approval.objects.get().html in page.text and "<script>x" not in page.text
    assert page.headers["x-frame-options"] == "DENY" and "no-store" in page.headers["cache-control"]
    assert Approval.objects.get().state == "waiting" and not theatre.bookings


def test_a_stranger_is_sent_to_sign_in_and_another_user_sees_nothing(
    asked, browser_of, person, assistant_of, theatre
):
    assert browser_of().get(asked["url"]).headers["location"].startswith("/login/?next=/chat/")
    bob = person("bob", is_staff=True, is_superuser=True)
    other = browser_of(bob)
    page = other.get(asked["url"])
    assert page.status_code == 404 and "30.00" not in page.text

    own = assistant_of(bob).call("donations_create", amount=1)["url"]
    form = {**other.form(own), "card": Approval.objects.get(tool="bookings_create").pk}
    assert other.answer(asked["url"], form=form).status_code == 404
    assert other.answer(own, form=form).status_code == 404
    assert not theatre.bookings


def test_the_token_alone_cannot_see_or_approve(asked, ann, client, settings, theatre):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, f"{__name__}.user_from_token"]
    bearer = {"Authorization": f"Bearer {ann.token}"}
    form = {"card": Approval.objects.get().pk, "verdict": "approve"}
    path = httpx2.URL(asked["url"]).path
    for answer in (client.get(path, headers=bearer), client.post(path, form, headers=bearer)):
        assert answer.wsgi_request.user == ann and answer.url.startswith("/login/")
    assert not theatre.bookings


def test_the_token_cannot_approve_through_the_socket(asked, ann, connect, theatre):
    resumed = connect(ann, conversation=asked["approval"], ready=False)
    assert resumed.receive()["code"] == "not_found"
    refused = connect(ann).approve({"id": str(Approval.objects.get().pk)})
    assert refused.one("error")["code"] == "not_found" and not theatre.bookings


def test_a_post_needs_the_pages_own_form(asked, browser, theatre):
    form = browser.form(asked["url"])
    assert browser.answer(asked["url"], form={"card": form["card"]}).status_code == 403
    assert browser.answer(asked["url"], "edit", form).status_code == 400
    assert browser.answer(asked["url"], form={**form, "card": "\0"}).status_code == 400
    assert browser.answer(asked["url"], form={**form, "card": "nonsense"}).status_code == 404
    assert not theatre.bookings


@pytest.mark.postgres
def test_many_clicks_act_once(assistant, browser, theatre):
    url = assistant.call("donations_create", amount=5)["url"]
    form = browser.form(url)
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(lambda _: browser.answer(url, form=form), range(4)))
    assert all("Make a donation: Done" in page.text for page in pages)
    assert len(theatre.donations) == 1


def test_a_price_that_moved_gives_a_new_card_at_the_same_link(asked, assistant, browser, theatre):
    theatre.shows[1]["price"] = "35.00"
    page = browser.answer(asked["url"]).text
    assert "details changed" in page and "35.00" in page and not theatre.bookings
    assert assistant.status(asked)["status"] == "waiting"
    assert "details changed" not in browser.answer(asked["url"]).text
    assert assistant.status(asked)["result"]["total"] == "35.00"


def test_an_expired_card_asks_again(asked, browser, theatre):
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert "had expired" in browser.answer(asked["url"]).text and not theatre.bookings
        browser.answer(asked["url"])
    assert len(theatre.bookings) == 1


def test_closing_the_tab_during_the_call_loses_nothing(asked, browser, theatre):
    theatre.write_seconds = 1.5
    data = {**browser.form(asked["url"]), "verdict": "approve"}
    with pytest.raises(httpx2.ReadTimeout):
        browser.post(asked["url"], data=data, timeout=0.7)
    eventually(lambda: Approval.objects.get().state == "done")
    assert len(theatre.bookings) == 1


def test_a_site_whose_api_takes_no_session_says_so(asked, browser, settings, theatre):
    settings.REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["tests.chat.site.api.Token"]}
    page = browser.answer(asked["url"])
    assert page.status_code == 403 and "did not accept" in page.text and not theatre.bookings


def test_the_page_works_under_atomic_requests(asked, browser, theatre, monkeypatch):
    monkeypatch.setitem(connections.settings["default"], "ATOMIC_REQUESTS", True)
    assert "Done" in browser.answer(asked["url"]).text and len(theatre.bookings) == 1
