"""Things break under a stream of purchases. Each test ends with the books checked."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx2
import pytest

from tests.operations.processes import eventually
from tests.operations.stream import Stream
from tests.scripted_model import call, cut, fail, hang, say
from tests.webhook_receiver import Receiver


@contextmanager
def selling(cluster, *payments):
    """A test that spoils one of Stripe's answers keeps the stream off cards, or it might get it."""
    with closing(Stream(cluster, payments or ("deposit", "saved"))) as stream:
        try:
            stream.go_on()
            yield stream
        finally:
            cluster.mend()
        stream.go_on()
        stream.assert_nothing_lost_or_doubled()


def cancel(cluster, buyer, order):
    return buyer.post(cluster.b, f"orders/{order['id']}/cancel").raise_for_status().json()


def at_stripe(cluster, order, kind):
    """The charges or the refunds that Stripe has for an order."""
    query = "SELECT reference FROM payments_payment WHERE subject = %s AND gateway = 'stripe'"
    intents = [reference for (reference,) in cluster.sql(query, order["id"])]
    found = list(cluster.stripe.account.objects.values())
    return [
        each
        for each in found
        if each["object"] == kind and each.get("payment_intent", each["id"]) in intents
    ]


def test_a_server_killed_in_mid_checkout_leaves_nothing_and_a_retry_buys_once(cluster):
    buyer = cluster.new_buyer()
    with selling(cluster), ThreadPoolExecutor() as pool:
        buyer.fill_cart(cluster.a)
        with cluster.pausing("halfway", buyer) as reached:
            first = pool.submit(buyer.post, cluster.a, "orders", "the-key", payment="deposit")
            reached()
            cluster.a.kill()
        assert isinstance(first.exception(), httpx2.TransportError)
        assert buyer.orders(cluster.b) == []
        assert buyer.get(cluster.b, "deposit").json()["balance"] == "100000.00"

        again = buyer.post(cluster.b, "orders", "the-key", payment="deposit")
        assert [order["id"] for order in buyer.orders(cluster.b)] == [again.json()["id"]]
        assert buyer.get(cluster.b, "deposit").json()["balance"] == "99985.00"


@pytest.mark.parametrize("point", ["halfway", "committing"])
def test_an_approval_whose_server_is_killed_is_finished_once_by_another(cluster, point):
    """Halfway, the order is rolled back. While committing, it is stored and nobody is told."""
    buyer = cluster.new_buyer()
    with selling(cluster):
        buyer.fill_cart(cluster.a)
        with buyer.chat(cluster.a) as chat, cluster.pausing(point, buyer) as reached:
            approval = chat.call("orders_create", payment="deposit").one("approval")
            chat.send("approve", id=approval["id"])
            reached()
            cluster.a.kill()

        with buyer.chat(cluster.b, conversation=chat.id) as resumed:
            frames = resumed.until("settled")
        assert frames.one("settled")["state"] == "done"
        [order] = buyer.orders(cluster.b)
        assert frames.one("tool_result")["data"]["id"] == order["id"]
        assert buyer.get(cluster.b, "deposit").json()["balance"] == "99985.00"


def test_a_charge_whose_server_is_killed_before_recording_it_still_pays_the_order_once(cluster):
    buyer = cluster.new_buyer()
    with selling(cluster, "deposit"):
        before = len(cluster.stripe.account.charged)
        cluster.stripe.spoil("confirm_intent", cluster.a.kill)
        with pytest.raises(httpx2.TransportError):
            buyer.buy(cluster.a, "saved")
        [order] = buyer.orders(cluster.b)
        assert order["status"] == "unpaid"
        assert cluster.stripe.account.charged[before:] == [1500]

        eventually(lambda: cluster.hurry() or cluster.mail.to(buyer.email, "is confirmed"))
        assert buyer.orders(cluster.b)[0]["status"] == "confirmed"
        assert cluster.stripe.account.charged[before:] == [1500]


def test_a_webhook_outlives_a_killed_server_and_a_worker_killed_while_sending_it(cluster):
    buyer, staff = cluster.new_buyer(), cluster.owner["session"]
    with Receiver() as receiver:
        fields = {"name": "Warehouse", "url": receiver.url, "events": "order.paid", "once": "add"}
        cluster.form(cluster.a, "/admin/webhooks/webhook/add/", fields, staff)
        [(pk, secret)] = cluster.sql("SELECT id, secret FROM webhooks_webhook")
        try:
            receiver.answering.clear()
            order = buyer.buy(cluster.a)
            cluster.a.kill()
            eventually(lambda: receiver.received and cluster.mail.to(buyer.email, "is confirmed"))
            cluster.worker.kill()
            receiver.answering.set()
            cluster.sql("UPDATE webhooks_webhook SET leased_until = now()")
            cluster.mend()
            cluster.finish_jobs()
            assert cluster.sql("SELECT status FROM webhooks_delivery") == [("delivered",)]
        finally:
            cluster.form(cluster.b, f"/admin/webhooks/webhook/{pk}/delete/", {"post": "yes"}, staff)

    first, *_more, last = receiver.received
    assert first.headers["webhook-id"] == last.headers["webhook-id"]
    assert first.verified(secret) == last.verified(secret)
    assert last.verified(secret)["data"]["order"]["id"] == order["id"]


def test_sales_and_chats_go_on_without_redis_and_what_was_due_is_done_after(cluster):
    buyer = cluster.new_buyer()
    with selling(cluster) as stream:
        cluster.redis.kill()
        buyer.fill_cart(cluster.a)
        with buyer.chat(cluster.a) as chat:
            approval = chat.call("orders_create", payment="saved").one("approval")
            order = chat.approve(approval).one("tool_result")["data"]
            assert order["status"] == "confirmed"
            cancel(cluster, buyer, order)
            assert cluster.http.get(f"{cluster.b.url}/products/").status_code == 200
            with buyer.chat(cluster.b, conversation=chat.id) as other_tab:
                other_tab.call("deposit_retrieve")
            stream.go_on()

            cluster.redis.start()
            missed = chat.until("tool_result")[-1]
            assert (missed["tool"], missed["replayed"]) == ("deposit_retrieve", True)
        eventually(lambda: cluster.mail.to(buyer.email, f"Order {order['id']} is cancelled"))
        assert len(at_stripe(cluster, order, "refund")) == 1
        assert (stream.errors, stream.dropped) == ([], 0)


def test_sales_go_on_while_redis_hangs(cluster):
    with selling(cluster) as stream:
        cluster.redis.tell(signal.SIGSTOP)
        try:
            with cluster.new_buyer().chat(cluster.a) as chat:
                assert chat.call("deposit_retrieve").one("tool_result")["ok"]
            stream.go_on()
        finally:
            cluster.redis.tell(signal.SIGCONT)
        assert (stream.errors, stream.dropped) == ([], 0)


def test_a_crash_of_postgresql_is_explained_and_loses_nothing_that_was_confirmed(cluster):
    buyer = cluster.new_buyer()
    with selling(cluster) as stream, buyer.chat(cluster.a) as chat, ThreadPoolExecutor() as pool:
        cluster.mail.is_up = False
        order = buyer.buy(cluster.a)
        running = [process.popen for process in cluster.processes]

        cluster.postgres.crash()
        page, health = (
            pool.submit(cluster.http.get, cluster.a.url + path) for path in ("/", "/healthz")
        )
        api = pool.submit(buyer.fill_cart, cluster.b)
        assert "try again" in chat.call("deposit_retrieve").one("error")["message"]
        assert health.result().status_code == 503
        for response in (page.result(), api.result()):
            assert response.status_code == 503 and response.headers["Retry-After"]
            assert "check your orders" in response.text

        cluster.mend()
        stream.go_on()
        assert [process.popen for process in cluster.processes] == running, "None was restarted."
        listed = chat.call("orders_list").one("tool_result")["data"]["results"]
        assert [each["id"] for each in listed] == [order["id"]]
        eventually(lambda: cluster.hurry() or cluster.mail.to(buyer.email, "is confirmed"))


def test_a_refund_whose_celery_worker_is_killed_at_the_gateway_is_made_once(cluster):
    buyer = cluster.new_buyer()
    with selling(cluster, "deposit") as stream:
        order = buyer.buy(cluster.a, "saved")
        # The server's own try, and the SDK's retry of it, never arrive: it falls to Celery.
        cluster.stripe.spoil("create_refund", "lose", times=2)
        cluster.stripe.spoil("create_refund", cluster.worker.kill)
        cancel(cluster, buyer, order)
        eventually(lambda: cluster.hurry("refunds.settle") or not cluster.worker.is_running)
        assert len(at_stripe(cluster, order, "refund")) == 1

        later = buyer.buy(cluster.b)
        stream.go_on()
        assert not cluster.mail.to(buyer.email, f"Order {later['id']}")

        cluster.worker.start()
        eventually(lambda: cluster.mail.to(buyer.email, f"Order {later['id']} is confirmed"))
    assert len(at_stripe(cluster, order, "refund")) == 1
    assert cluster.sql("SELECT 1 FROM payments_refund WHERE status = 'pending'") == []


def test_a_server_does_the_work_that_celery_leaves_and_says_so(cluster):
    buyer = cluster.new_buyer()
    cluster.worker.kill()
    buyer.buy(cluster.a)
    cluster.sql("UPDATE jobs_job SET due = due - interval '2 hours' WHERE due <= now()")
    eventually(lambda: cluster.mail.to(buyer.email, "is confirmed"))
    eventually(lambda: "Are `worker` and `beat` running?" in cluster.a.output + cluster.b.output)


def test_a_password_reset_is_sent_once_the_mail_server_is_back(cluster):
    buyer = cluster.new_buyer()
    cluster.mail.is_up = False
    asked = cluster.form(cluster.a, "/accounts/password/reset/", {"email": buyer.email})
    assert asked.status_code == 302
    eventually(lambda: cluster.sql("SELECT 1 FROM jobs_job WHERE last_error LIKE '%%451%%'"))
    cluster.mail.is_up = True
    cluster.finish_jobs()
    assert cluster.mail.to(buyer.email, "/accounts/password/reset/key/")


def test_a_gateway_that_hangs_errs_or_cuts_its_reply_charges_once(cluster):
    with selling(cluster, "deposit") as stream:
        for fault in ("hang", "err", "err_after", "drop", "lose"):
            buyer, before = cluster.new_buyer(), len(cluster.stripe.account.charged)
            # A hang is followed by a drop, to spare the test a second wait of 8 seconds.
            cluster.stripe.spoil("confirm_intent", fault)
            cluster.stripe.spoil("confirm_intent", "drop" if fault == "hang" else fault)
            order = buyer.buy(cluster.a, "saved")
            cluster.stripe.mend()
            assert (order["status"], order["payments"][0]["status"]) in [
                ("unpaid", "pending"),
                ("confirmed", "succeeded"),
            ]
            eventually(
                lambda to=buyer.email: cluster.hurry() or cluster.mail.to(to, "is confirmed")
            )
            assert cluster.stripe.account.charged[before:] == [1500]
        assert (stream.errors, stream.dropped) == ([], 0)


def test_a_model_that_hangs_errs_or_cuts_its_reply_is_named_and_the_order_stands(cluster):
    faults = {"hang": hang(), "err": fail(500), "cut": cut(say("Your order is on its way."))}
    cluster.model.always = lambda seen: (
        faults[seen.user.split()[0]] if seen.results else call("orders_create", payment="deposit")
    )

    def buy_by_chat(fault):
        buyer = cluster.new_buyer()
        buyer.fill_cart(cluster.a)
        with buyer.chat(cluster.a) as chat:
            frames = chat.approve(chat.say(f"{fault} after I check out").one("approval"))
            [order] = buyer.orders(cluster.b)
            assert frames.one("tool_result")["data"]["id"] == order["id"]
            assert frames.one("settled")["state"] == "done"
            assert frames.one("error")["code"].startswith("model_")
            assert chat.call("deposit_retrieve").one("tool_result")["ok"]

    with selling(cluster) as stream, ThreadPoolExecutor() as pool:
        list(pool.map(buy_by_chat, faults))
        assert (stream.errors, stream.dropped) == ([], 0)
