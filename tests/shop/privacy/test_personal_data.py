import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib.admin.models import LogEntry

from chat.models import Conversation
from shop.accounts import tokens
from shop.backoffice.failing_jobs import email_in
from shop.deposits import services as deposits
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.orders import deliveries
from shop.orders.models import Document, Order
from shop.privacy import erasure
from shop.refunds import cancellations, decisions
from shop.refunds.models import Return
from shop.reviews import services as reviews
from tests.shop import factories as make
from tests.shop.api import world
from tests.shop.backoffice.test_actions import act
from tests.shop.trade import by_staff, refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    shop = world.build()
    reviews.write(shop.user, shop.variant.product_id, 5, f"A {world.MARK} review")
    EmailAddress.objects.create(user=shop.user, email=shop.user.email)
    chat = Conversation.objects.create(user=shop.user, title=world.MARK)
    chat.entries.create(frame={"type": "said", "text": f"A {world.MARK} message"})
    return shop.user


def test_the_export_has_every_kind_of_thing_and_no_secret(api, user):
    response = api(user).get("/api/v1/account/export/")
    for kind in ("road", "card", "note", "reason", "question", "review", "message"):
        assert f"{world.MARK} {kind}" in response.text
    assert len(response.json()["orders"]) == 4
    assert user.tokens.get().digest not in response.text
    assert "guest@" not in response.text


def test_an_account_is_not_erased_while_it_is_owed_anything(user):
    with refused("deposit_not_empty"):
        erasure.erase(user)
    deposits.adjust(user, -deposits.balance(user), "Paid out", by=None)
    with refused("business_open"):
        erasure.erase(user)


def test_erasure_leaves_the_customer_only_on_the_invoices(api, user, later):
    client = api(user)
    unpaid, confirmed, shipped, delivered = user.orders.order_by("pk")
    for order in (unpaid, confirmed):
        by_staff(order, cancellations.cancel, f"A {world.MARK} reason")
    by_staff(shipped, deliveries.confirm_receipt)
    by_staff(delivered, decisions.receive, Return.objects.get().pk, restock=True)
    deposits.adjust(user, -deposits.balance(user), "Paid out", by=None)
    invoices = list(Document.objects.values())

    erasure.erase(user)
    later()

    assert list(Document.objects.values()) == invoices
    assert client.get("/api/v1/account/").status_code == 401
    marked = {
        model._meta.label
        for model in apps.get_models()
        for row in model.objects.values()
        if any(word in str(row) for word in (user.email, f"{world.MARK} road", f"A {world.MARK}"))
    }
    # The ledger is append-only, and its one marked entry is a note by staff.
    assert marked == {"orders.Document", "deposits.Entry"}
    assert not Order.objects.filter(customer=user).exclude(name="").exists()
    assert make.customer(email=user.email), "The address is free to sign up again."


def test_erasure_takes_the_customer_out_of_the_admins_history(db, client):
    client.force_login(make.owner())
    pat, sam = make.customer("0.00", "pat@example.com"), make.customer("0.00", "sam@example.com")
    for each in (pat, sam):
        tokens.issue(each, f"Laptop of {each.email}")
        act(client, each.tokens.get(), "revoke")
        act(client, each, "adjust", amount="5", reason="Sorry")
        act(client, each.deposit, "adjust", amount="-5", reason="Paid out")
    erasure.erase(pat)
    history = str(list(LogEntry.objects.values()))
    assert (history.count("pat@"), history.count("sam@")) == (0, 3)
    assert client.get("/admin/").status_code == 200


def test_a_lost_parcel_that_was_refunded_does_not_keep_an_account_open(db):
    buyer = make.customer("50.00")
    order = make.order(buyer, {make.variant("50.00"): 1})
    by_staff(order, deliveries.ship, deliveries.Tracking())
    with refused("business_open"):
        erasure.erase(buyer)
    by_staff(order, cancellations.refund, cancellations.Credit({order.lines.get().pk: 1}))
    deposits.adjust(buyer, -5000, "Paid out", by=None)
    erasure.erase(buyer)
    buyer.refresh_from_db()
    assert not buyer.is_active


def test_erasure_takes_failing_mail_and_guest_chats_at_each_of_the_customers_addresses(db):
    pat = make.customer("0.00", "pat@example.com")
    EmailAddress.objects.create(user=pat, email="work@example.com", verified=True)
    for address in ("Pat@Example.com", "work@example.com", "sam@example.com"):
        mail.send(address, "Hello", "Text")
        Conversation.objects.create(email=address)
    Job.objects.update(attempts=1)
    erasure.erase(pat)
    assert [email_in(job).to for job in jobs.failing() if email_in(job)] == [["sam@example.com"]]
    assert set(Conversation.objects.values_list("email", flat=True)) == {"", "sam@example.com"}
    assert not EmailAddress.objects.filter(user=pat).exists()
