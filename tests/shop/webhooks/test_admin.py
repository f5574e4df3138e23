import uuid

import pytest
from django.test import Client

from shop.core.errors import Invalid
from shop.webhooks import addresses, services
from shop.webhooks.models import MANAGE, Delivery, Webhook
from tests.shop import factories as make
from tests.shop.staff import in_role, member

ADD = "/admin/webhooks/webhook/add/"


@pytest.fixture
def office(db, client):
    client.force_login(member(MANAGE))
    return client


def post(client, page, **values):
    return client.post(page, {"once": uuid.uuid4().hex, **values}, follow=True)


def press(client, row, name, **values):
    return post(client, f"/admin/webhooks/{row._meta.model_name}/{row.pk}/do/{name}/", **values)


def test_staff_add_a_webhook_test_it_read_the_reply_and_resend(
    office, threadless, receiver, later, mailoutbox
):
    owner = make.owner()
    page = post(office, ADD, name="Books", url=receiver.url, events=["order.paid"])
    webhook = Webhook.objects.get()
    assert webhook.secret in page.text and webhook.events == ["order.paid"]

    receiver.answer(200, b"<b>Thanks</b>")
    press(office, webhook, "test")
    later()
    [notice] = mailoutbox
    assert notice.to == [owner.email] and "127.0.0.1" in notice.body
    page = press(office, Delivery.objects.get(), "resend")
    assert "&lt;b&gt;Thanks" in page.text and "HTTP 200" in page.text
    later()
    first, second = receiver.received
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert second.verified(webhook.secret)["data"]["webhook"]["name"] == "Books"
    log = office.get("/admin/webhooks/delivery/", {"q": first.headers["webhook-id"]})
    assert log.context["cl"].result_count == 1

    post(office, f"/admin/webhooks/webhook/{webhook.pk}/delete/", post="yes")
    assert not Webhook.objects.exists() and not Delivery.objects.exists()


def test_what_was_missed_can_be_left_and_sent_later(office, webhook, heard):
    press(office, webhook, "off")
    make.variant(in_stock=None)
    assert "Switch it on first" in press(office, webhook, "test").text
    press(office, webhook, "on")
    assert heard() == []

    assert "1 message is on its way" in press(office, webhook, "resend").text
    assert [each["type"] for each in heard()] == ["product.created"]


@pytest.mark.parametrize("role", ["Warehouse", "Support", "Accountant"])
def test_seeing_or_exporting_orders_is_not_enough(webhook, role):
    client = Client()
    client.force_login(in_role(role))

    assert client.get(f"/admin/webhooks/webhook/{webhook.pk}/change/").status_code == 403
    assert client.get("/admin/webhooks/delivery/").status_code == 403
    assert post(client, ADD, name="Mine", url=webhook.url, events="order.paid").status_code == 403


def test_the_form_says_what_is_wrong(office, monkeypatch):
    good = {"name": "Books", "url": "https://receiver.example/", "events": "order.paid"}
    assert "Give an https://" in post(office, ADD, **good | {"url": "http://a.example/"}).text
    monkeypatch.setattr(services, "MOST_WEBHOOKS", 0)
    assert "Delete one" in post(office, ADD, **good).text
    assert not Webhook.objects.exists()


@pytest.mark.parametrize(
    ("link", "usually", "with_a_network"),
    [
        ("https://receiver.example/hook?key=1", "", ""),
        ("http://receiver.example/", "not_https", ""),
        ("https://receiver.example:8443/", "not_public", ""),
        ("https://localhost/", "not_public", ""),
        ("http://127.0.0.1:9000/", "not_public", ""),
        ("https://127.0.0.2/", "not_public", "not_public"),
        ("https://[::1]/", "not_public", "not_public"),
        *(
            (each, "not_a_link", "not_a_link")
            for each in (
                "receiver.example",
                "ftp://a.example",
                "https://a:b@a.example",
                "https://[",
            )
        ),
    ],
)
def test_an_address_is_judged_with_no_call(settings, link, usually, with_a_network):
    def refusal():
        try:
            addresses.check(link)
        except Invalid as error:
            return error.code
        return ""

    assert refusal() == usually
    settings.SHOP_WEBHOOK_NETWORKS = ["127.0.0.1/32"]
    assert refusal() == with_a_network
