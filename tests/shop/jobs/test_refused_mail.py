"""What becomes of an email that a real mail server refuses."""

import asyncio
import threading
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from django.test import Client

from shop.accounts import marketing, staff
from shop.core.models import Shop
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.operations import sweeper
from shop.operations.logs import request_id
from shop.orders.models import Order
from tests.shop import factories as make

LIST = "/admin/jobs/job/"


class MailServer:
    """Answers each command as `replies` says, or else takes it."""

    def __init__(self):
        self.replies, self.tries, self.received, self.messages = {}, 0, [], []

    def check_password(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"right", handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.tries += 1
        envelope.mail_from = address
        return self.replies.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.replies.get("RCPT", "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.replies:
            self.received += envelope.rcpt_tos
            self.messages.append(envelope.content)
        return self.replies.get("DATA", "250 OK")


@pytest.fixture
def smtp(db, settings):
    handler, loop = MailServer(), asyncio.new_event_loop()
    options = {"authenticator": handler.check_password, "auth_require_tls": False}
    server = loop.run_until_complete(
        loop.create_server(
            lambda: SMTP(handler, hostname="localhost", loop=loop, **options), "127.0.0.1", 0
        )
    )
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    settings.EMAIL_BACKEND = "shop.operations.backends.outbox.Outbox"
    settings.EMAIL_DELIVERY = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.sockets[0].getsockname()
    yield handler
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    server.close()
    # A client that was refused its password does not hang up.
    for session in asyncio.all_tasks(loop):
        session.cancel()
        loop.run_until_complete(asyncio.wait([session]))
    loop.close()


@pytest.fixture
def office(db):
    client = Client()
    client.force_login(make.owner())
    return client


def press(office, button):
    page = f"{LIST}{Job.objects.get().pk}/do/{button}/"
    return office.post(page, {"once": button}, follow=True)


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
def test_a_refusal_is_final_and_staff_see_its_order_and_recipient(smtp, later, office, command):
    smtp.replies[command] = "550 No such user"
    mail.send("typo@example.com", "Order 26: Confirmed", "The secret link", about=Order(pk=26))
    for _ in range(3):
        later(hours=2)
    page = office.get(LIST).text
    assert smtp.tries == 1
    for words in ("Email: Order 26: Confirmed", "typo@example.com", "Given up", "550 No such user"):
        assert words in page
    assert "/admin/orders/order/26/change/" in page
    page += office.get(f"{LIST}{Job.objects.get().pk}/change/").text
    assert "shop.jobs.mail" not in page and "secret link" not in page


def test_account_mail_and_notices_to_staff_are_given_up_too(smtp, later, office):
    smtp.replies["RCPT"] = "550 No such user"
    staff.notify("New order 3", "Text")
    serving = request_id.set("a-request")
    Client().post("/accounts/password/reset/", {"email": "typo@example.com"})
    request_id.reset(serving)
    later()
    later(hours=2)
    page = office.get(LIST).text
    assert (smtp.tries, page.count("Given up")) == (2, 2)
    assert "typo@example.com" in page and "Email: New order 3" in page


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("RCPT", "450 Greylisted"),
        ("DATA", "451 Try again later"),
        ("RCPT", "530 Authentication required"),
        ("MAIL", "550 Sender not allowed"),
    ],
)
def test_a_delay_or_the_shops_own_fault_is_retried(smtp, later, command, reply):
    smtp.replies[command] = reply
    mail.send("pat@example.com", "Hello", "Text")
    later()
    smtp.replies.clear()
    later()
    assert smtp.received == ["pat@example.com"]


def test_mail_waits_until_a_wrong_password_is_mended(smtp, later, office, settings):
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "shop", "wrong"
    mail.send("pat@example.com", "Hello", "Text")
    later()
    assert "Check EMAIL_URL" in office.get(LIST).text
    assert "will not be sent" not in press(office, "dismiss").text
    settings.EMAIL_HOST_PASSWORD = "right"
    later()
    assert smtp.received == ["pat@example.com"]


def test_staff_retry_an_email_that_was_stored_without_its_order(smtp, later, office):
    smtp.replies["RCPT"] = "550 Mailbox full"
    jobs.schedule(mail.deliver, ["pat@example.com"], "Order 7: Shipped", "Text")
    later()
    assert "Order 7" in office.get(LIST).text
    smtp.replies.clear()
    press(office, "retry")
    later()
    assert smtp.received == ["pat@example.com"]


def test_what_was_given_up_goes_when_dismissed_or_after_a_month(smtp, later, office):
    smtp.replies["RCPT"] = "550 No such user"
    mail.send("pat@example.com", "Hello", "Text")
    later()
    assert "will not be sent" in press(office, "dismiss").text
    assert not Job.objects.exists()
    mail.send("pat@example.com", "Hello", "Text")
    later()
    for days, left in ((29, 1), (2, 0)):
        later(days=days)
        sweeper.tidy()
        assert Job.objects.count() == left


def test_a_server_gets_text_and_html_with_headers_that_a_mail_service_can_read(smtp):
    Shop.objects.update_or_create(pk=1, defaults={"name": 'Café "Ñu", Ltd', "email": "a@b.example"})
    order = make.order(make.customer(), {make.variant(name="茶 <b>" * 40): 1})
    link = f"https://shop.example/unsubscribe/{'x' * 90}/"
    mail.send("pat@example.com", "News", headers=marketing.headers(link))
    jobs.sweep()
    assert max(len(line) for raw in smtp.messages for line in raw.splitlines()) <= 998
    assert f"<{link}>".encode() in smtp.messages[-1], "Neither encoded nor broken."
    parsed = [message_from_bytes(raw, policy=policy.default) for raw in smtp.messages]
    [receipt] = [each for each in parsed if each["To"] == order.email]
    assert receipt["From"].addresses[0].display_name == 'Café "Ñu", Ltd'
    assert receipt["Subject"] == f'Café "Ñu", Ltd: {order} is confirmed'
    assert receipt["Reply-To"] == "a@b.example"
    text, html = receipt.iter_parts()
    assert (text.get_content_type(), html.get_content_type()) == ("text/plain", "text/html")
    assert "茶 <b>" in text.get_content() and "茶 &lt;b&gt;" in html.get_content()
