import pytest

from shop.jobs import mail
from shop.jobs.models import Job
from shop.orders import deliveries
from shop.payments import sandbox
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, refund
from tests.shop.trade import by_staff

pytestmark = pytest.mark.django_db


@pytest.fixture
def own(settings, tmp_path):
    (tmp_path / "emails").mkdir()
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [tmp_path]}]
    return lambda name, text: (tmp_path / "emails" / f"{name}.txt").write_text(text)


def test_each_event_takes_its_own_template_and_others_the_orders(own, later, mailoutbox):
    for name in ("placed", "paid", "shipped", "cancelled", "refunded"):
        own(f"order_{name}_subject", name + " {{ order.pk }}")
    own("order_subject", "other {{ order.pk }}")
    order, payment = buy()
    later(minutes=6)
    sandbox.pay(payment)
    by_staff(order, deliveries.ship, deliveries.Tracking())
    by_staff(order, deliveries.confirm_receipt)
    second = factories.order(order.customer, {factories.variant("0.00"): 1})
    cancel(second)
    third = factories.order(factories.customer(email="pat@example.com"), {factories.variant(): 1})
    refund(third, "1.00")
    later()
    assert [each.subject for each in mailoutbox if each.to] == [
        *(f"{name} {order.pk}" for name in ("placed", "paid", "shipped", "other")),
        *(f"{name} {second.pk}" for name in ("paid", "cancelled")),
        *(f"{name} {third.pk}" for name in ("paid", "refunded")),
    ]


def test_text_stays_text_in_a_template_that_extends_the_shops(own, later, mailoutbox):
    own(
        "base_message",
        '{% extends "emails/base_message.txt" %}{% block signature %}Bye{% endblock %}',
    )
    mail.send("pat@example.com", "O'Brien & <Co>", "{{ shop }} & <b>")
    later()
    assert mailoutbox[0].subject.endswith(": O'Brien & <Co>")
    assert mailoutbox[0].body == "{{ shop }} & <b>\n\nBye\n"


def test_a_faulty_template_holds_up_its_email_and_not_the_sale(own, later, mailoutbox):
    own("order_paid_message", "{% if %}")
    order = factories.order(factories.customer(), {factories.variant(): 1})
    later()
    assert order.status == "confirmed"
    assert "TemplateSyntaxError" in Job.objects.get(attempts__gt=0).last_error
    own("order_paid_message", "Mended")
    later()
    assert mailoutbox[-1].body == "Mended\n"
