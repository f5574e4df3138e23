"""Several processes that share PostgreSQL and Redis behave as one shop."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import redis

from tests.operations.processes import eventually
from tests.operations.services import PASSWORD
from tests.scripted_model import call, say


def test_a_purchase_proposed_on_one_server_is_approved_on_the_other(cluster):
    def clerk(seen):
        if not seen.results:
            return call("cart_add", variant=cluster.variant, quantity=1)
        if "status" not in seen.result:
            return call("orders_create", payment="deposit")
        return say(f"Order {seen.result['id']} is placed.")

    cluster.model.always, buyer = clerk, cluster.new_buyer()
    with buyer.chat(cluster.a) as first:
        approval = first.say(f"Buy variant {cluster.variant}").one("approval")
        with buyer.chat(cluster.b, conversation=first.id) as second:
            assert second.receive()["id"] == approval["id"]
            frames = second.approve(approval)
        [order] = buyer.orders(cluster.a)
        assert (reply := frames.one("reply")["text"]) == f"Order {order['id']} is placed."
        assert first.until("reply")[-1]["text"] == reply, "The first server hears of it."
        assert first.approve(approval).one("error")
    assert len(buyer.orders(cluster.b)) == 1
    eventually(lambda: cluster.mail.to(buyer.email, f"Order {order['id']} is confirmed"))
    assert "add up" in cluster.shopclerk.do("audit")


def test_staff_on_one_server_answer_a_handoff_on_the_other(cluster):
    with cluster.new_buyer().chat(cluster.a) as chat:
        chat.approve(chat.call("handoff_create", summary="A chipped mug").one("approval"))
        page = f"/admin/chat/conversation/{chat.id}/change/"
        eventually(lambda: cluster.mail.to(cluster.owner["email"], page))
        cluster.form(cluster.b, page, {"text": "We will replace it."}, cluster.owner["session"])
        assert chat.until("staff")[-1]["text"] == "We will replace it."


def test_buttons_and_stop_work_on_one_server_while_the_other_answers(cluster):
    cluster.model.always, buyer = say("On and on. " * 400, delay=0.2), cluster.new_buyer()
    with buyer.chat(cluster.a) as first, buyer.chat(cluster.b, conversation=first.id) as second:
        first.send("message", text="Tell me a story")
        first.until("text")
        assert second.call("deposit_retrieve").one("tool_result")["ok"]
        second.send("cancel")
        assert first.until().one("notice")["code"] == "stopped"


def test_a_budget_spent_on_one_server_is_spent_on_the_other(cluster):
    cluster.model.always, buyer = say("Hello.", usage=(1_000_000, 1)), cluster.new_buyer()
    with buyer.chat(cluster.a) as first, buyer.chat(cluster.b) as second:
        assert first.say("Hello").text == "Hello."
        assert second.say("Hello").one("error")["code"] == "budget"


def test_a_limit_holds_across_servers_whatever_a_guest_puts_in_x_forwarded_for(cluster):
    def ask_for_link(number, client):
        # The proxy adds the address that it saw to whatever the client sent.
        headers = {
            "X-Forwarded-For": f"198.51.100.{number}, {client}",
            "X-CSRFToken": "x" * 32,
            "Cookie": f"csrftoken={'x' * 32}",
        }
        address = f"{cluster.servers[number % 2].url}/api/v1/orders/send-link/"
        body = {"number": 1, "email": "nobody@example.com"}
        return cluster.http.post(address, json=body, headers=headers)

    def counts_in_redis(number):
        """A server leaves Redis alone for a moment after an outage, such as another test's."""
        with redis.Redis.from_url(cluster.redis.url) as counts:
            before = set(counts.keys("*:rate:order-link-*"))
            ask_for_link(number, f"192.0.2.{random.randrange(256)}")
            return set(counts.keys("*:rate:order-link-*")) - before

    eventually(lambda: counts_in_redis(0) and counts_in_redis(1))
    eventually(lambda: time.time() % 3600 < 3540)  # The count starts again on the hour.
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: ask_for_link(n, f"2001:db8::{n}"), range(30)))
    assert sum(answer.is_success for answer in answers) == 20
    assert sum(answer.status_code == 429 for answer in answers) == 10
    assert ask_for_link(1, "2001:db8:0:1::1").is_success, "Another subscriber is not held up."


def test_celery_deletes_what_has_expired(cluster):
    cluster.sql("INSERT INTO django_session VALUES ('old', '', now() - interval '1 day')")
    cluster.redis.kill()  # It forgets that this hour's tidying is done.
    cluster.redis.start()
    eventually(lambda: not cluster.sql("SELECT 1 FROM django_session WHERE session_key = 'old'"))


def test_each_request_is_logged_with_its_id_and_without_its_secrets(cluster):
    buyer = cluster.new_buyer()
    response = cluster.http.get(f"{cluster.a.url}/orders/link/hush-hush/?q=hush-hush")
    cluster.http.get(f"{cluster.a.url}/orders/link/hush-hush")
    cluster.http.post(f"{cluster.a.url}/orders/link/hush-hush/")
    buyer.get(cluster.a, "account")

    wanted = response.headers["X-Request-ID"]
    [line] = [each for each in cluster.a.records if each.get("request_id") == wanted]
    assert (line["route"], line["status"]) == ("/orders/link/<slug:key>/", response.status_code)
    logs = "".join(process.output for process in cluster.processes)
    assert [secret for secret in ("hush-hush", PASSWORD, buyer.token) if secret in logs] == []


def test_serve_runs_several_workers_replaces_one_that_dies_and_stops_them_all(cluster):
    def workers():
        """Those that have answered, after a burst of requests."""
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(cluster.http.get, [f"{server.url}/robots.txt"] * 8))
        return {each["pid"] for each in server.records if each["logger"] == "shop.requests"}

    with cluster.shopclerk.server("serve", "--workers", "2") as server:
        eventually(lambda: len(workers()) == 2)
        assert {each["client"] for each in server.records if "route" in each} == {"127.0.0.1"}
        os.kill(min(workers()), signal.SIGKILL)
        eventually(lambda: len(workers()) == 3)
        assert cluster.new_buyer().buy(server)["status"] == "confirmed"
        assert server.stop() == 0
        with pytest.raises(httpx2.ConnectError):
            cluster.http.get(server.url)
        assert "Traceback" not in server.output
