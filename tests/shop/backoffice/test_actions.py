import re
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from shop.backoffice import roles
from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.payments import sandbox
from shop.payments.models import Payment, Refund
from shop.reviews.models import Question
from tests.shop import factories as make
from tests.shop.backoffice.rows import OWNERS, fill
from tests.shop.staff import member

pytestmark = pytest.mark.usefixtures("books")


@pytest.fixture
def order(db):
    return make.order(make.customer(), {make.variant("10.00"): 3})


def act(client, row, name, /, **values):
    page = f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/do/{name}/"
    response = client.post(page, {"once": uuid4().hex} | values)
    row.refresh_from_db()
    return response


def units(order, count):
    return {f"quantity-{order.lines.get().pk}": count}


def test_each_action_needs_its_own_permission_and_no_get_writes(signed_in, office):
    fill()
    actions = [(owner, each) for owner in OWNERS for each in owner.row_actions]
    every = {each.permission for _, each in actions}

    for owner, action in actions:
        row = owner.get_queryset(None).first()
        view = f"{owner.opts.app_label}.view_{owner.opts.model_name}"
        if view not in roles.permission_ids():  # Then only those who may act may look.
            view = action.permission
            assert signed_in(member(view)).get(action.url(row)).status_code == 200, action.name
        client = signed_in(member(*{view, *every} - {action.permission}))
        assert act(client, row, action.name).status_code == 403, action.name

        with CaptureQueriesContext(connection) as queries:
            assert office.get(action.url(row), {"once": "a"}).status_code == 200
        assert all(each["sql"].startswith("SELECT") for each in queries), action.name


def test_only_an_action_with_nothing_to_ask_acts_at_one_click(office, order):
    page = office.get(f"/admin/orders/order/{order.pk}/change/").text

    assert re.findall(r'<form method="post" action="[^"]*/do/(\w+)/', page) == ["prepare"]
    asking = ["ship", "address", "items", "refund", "cancel", "note"]
    assert re.findall(r'href="[^"]*/do/(\w+)/', page) == asking


def test_an_order_is_prepared_shipped_and_delivered(office, owner, order):
    act(office, order, "prepare")
    assert order.status == "preparing"
    act(office, order, "ship", carrier="Post", **units(order, 1))
    assert order.status == "partly_shipped"
    act(office, order, "ship", **units(order, 2))
    for parcel in order.parcels.all():
        act(office, order, "tracking", parcel=parcel.pk, tracking_number="X1")
        act(office, order, "track", parcel=parcel.pk, status="delivered")

    assert (order.status, order.history.last().by) == ("delivered", owner)
    assert [str(each) for each in order.parcels.all()] == ["X1", "X1"]


def test_a_parcel_needs_a_unit_and_a_web_address_for_its_link(office, order):
    assert "at least one unit" in act(office, order, "ship", **units(order, 0)).text
    response = act(office, order, "ship", tracking_url="ftp://example.com", **units(order, 1))

    assert "tracking_url" in response.context["form"].errors
    assert not order.parcels.exists()


def test_a_refusal_shows_its_sentence_and_leaves_the_form_usable(office, order):
    assert "Only $30.00" in act(office, order, "refund", once="a", amount="31").text

    act(office, order, "refund", once="a", amount="3")
    assert order.credited == 300


def test_a_button_that_is_refused_shows_its_sentence(office, order):
    act(office, order, "prepare")

    assert "already started" in office.get(act(office, order, "prepare").url).text


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_a_form_sent_twice_at_once_refunds_once(signed_in, owner, order):
    def send(client):
        try:
            page = f"/admin/orders/order/{order.pk}/do/refund/"
            return client.post(page, {"once": "a", "amount": "4"}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(send, [signed_in(owner) for _ in range(3)])) == {302}
    assert deposits.balance(order.customer) == 97400


def test_a_preview_changes_nothing_and_binds_the_refund_that_follows(office, order):
    shown = act(office, order, "refund", preview="", **units(order, 1))
    assert "Refund of $10.00 (Deposit)." in shown.context["steps"]
    agreed = shown.context["agreed"]
    assert "differs" in act(office, order, "refund", agreed=agreed, **units(order, 2)).text
    assert order.credited == 0

    act(office, order, "refund", agreed=agreed, **units(order, 1))
    assert order.credited == 1000


@pytest.mark.django_db(transaction=True)
def test_the_gateway_is_called_after_the_commit_and_never_for_a_preview(office, monkeypatch):
    user = make.customer()
    sandbox.save_method(user)
    order = make.order(user, {make.variant("10.00"): 1}, "saved")
    real, in_transaction = sandbox.SandboxGateway.refund, []

    def refund(self, row):
        in_transaction.append(connection.in_atomic_block)
        return real(self, row)

    monkeypatch.setattr(sandbox.SandboxGateway, "refund", refund)
    act(office, order, "cancel", preview="")
    act(office, order, "cancel")

    assert in_transaction == [False]
    assert (order.status, Refund.objects.get().status) == ("cancelled", "succeeded")


def test_a_transfer_is_marked_paid_and_its_refund_sent(office):
    fill()
    payment = Payment.objects.get(gateway="bank_transfer")
    order = payment.customer.orders.get(pk=payment.subject)

    act(office, payment, "paid")
    act(office, order, "address", **make.ADDRESS | {"city": "Salem"})
    assert (order.status, order.city) == ("confirmed", "Salem")
    act(office, order, "cancel")
    refund = payment.refunds.get()
    act(office, refund, "sent")
    assert (refund.status, refund.amount) == ("succeeded", order.total)


def test_a_return_is_approved_and_received_or_rejected_with_a_reason(office):
    kept, refused = fill().returns.get(), fill().returns.get()
    before = deposits.balance(kept.order.customer)

    act(office, kept, "approve")
    assert kept.status == "approved"
    act(office, kept, "receive", **units(kept.order, 1))
    assert deposits.balance(kept.order.customer) == before + 5000
    assert kept.order.lines.get().restocked == 0
    assert act(office, refused, "reject").context["form"].errors
    act(office, refused, "reject", answer="Worn")
    assert (refused.status, refused.answer) == ("rejected", "Worn")


def test_a_deposit_is_adjusted_with_a_reason_and_never_below_zero(office, owner):
    user = make.customer("0")

    assert "reason" in act(office, user, "adjust", amount="5").context["form"].errors
    act(office, user, "adjust", amount="5", reason="Sorry")
    assert "too little" in act(office, user.deposit, "adjust", amount="-6", reason="No").text
    assert [(each.amount, each.by) for each in user.deposit.entries.all()] == [(500, owner)]


def test_an_action_leads_back_only_to_this_site(office, order):
    page = f"/admin/orders/order/{order.pk}/"

    for wanted, back in [("/admin/", "/admin/"), ("//example.com/", f"{page}change/")]:
        assert office.get(f"{page}do/ship/", {"next": wanted}).context["back"] == back


def test_a_retry_leaves_alone_a_task_that_may_be_running(office):
    now = timezone.now()
    waiting, running = (
        Job.objects.create(task="a.b", arguments=[], attempts=9, due=now + wait)
        for wait in (jobs.SLOWEST_RETRY, jobs.LEASE)
    )
    act(office, waiting, "retry"), act(office, running, "retry")

    assert waiting.due <= timezone.now() < running.due


def test_answering_in_the_admin_emails_the_asker(office, owner):
    fill()
    question = Question.objects.get()
    office.post(f"/admin/reviews/question/{question.pk}/change/", {"answer": "Quite so."})

    question.refresh_from_db()
    assert (question.answer, question.answered_by) == ("Quite so.", owner)
    assert "Quite so." in str(Job.objects.latest("pk").arguments)


def test_the_coupon_form_takes_decimals_and_keeps_the_models_rules(office):
    form = {"code": "five", "kind": "amount", "minimum_spend": "0"}
    assert "amount" in office.post("/admin/coupons/coupon/add/", form).context["adminform"].errors

    office.post("/admin/coupons/coupon/add/", form | {"amount": "5.50"})
    assert Coupon.objects.values_list("code", "amount").get() == ("FIVE", 550)


def test_the_rest_of_an_order_that_cost_nothing_can_be_called_off(office):
    order = make.order(make.customer(), {make.variant("0.00"): 2})
    act(office, order, "ship", **units(order, 1))
    assert "/do/refund/" in office.get(f"/admin/orders/order/{order.pk}/change/").text
    act(office, order, "refund", restock="on", **units(order, 1))
    assert order.status == "shipped"


def test_staff_swap_a_variant_and_the_difference_is_settled(office, order):
    line = order.lines.get()
    larger = make.variant("12.00", of=line.variant)
    assert "/do/swap/" in office.get(f"/admin/orders/order/{order.pk}/change/").text
    assert "$12.00" in office.get(f"/admin/orders/order/{order.pk}/do/swap/").text
    act(office, order, "swap", **units(order, 2), **{f"variant-{line.pk}": larger.pk})
    assert list(order.lines.values_list("variant", "quantity")) == [
        (line.variant_id, 1),
        (larger.pk, 2),
    ]
    assert (order.total, order.due) == (3400, 0)


def test_units_that_shipped_while_the_form_was_open_are_not_left_out_in_silence(office, order):
    act(office, order, "ship", **units(order, 3))

    assert "no longer on offer" in act(office, order, "refund", amount="1", **units(order, 1)).text
    assert order.credited == 0
