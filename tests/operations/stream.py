"""Shoppers who keep buying while things break, as good clients do: the same key until answered."""

import itertools
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2

from tests.operations.processes import eventually

PAUSE_SECONDS = 0.15
#: Below the orders by card that one customer may place in an hour.
ORDERS_EACH = 25


class Stream:
    def __init__(self, cluster, payments):
        self.cluster = cluster
        self.orders = []
        #: The answers that were server errors, and the requests that got none.
        self.errors, self.dropped = [], 0
        self._servers = itertools.cycle(cluster.servers)
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(len(payments))
        self._buyers = []
        self._shopping = [self._pool.submit(self._shop, payment) for payment in payments]

    def go_on(self, purchases=4):
        wanted = len(self.orders) + purchases

        def has_gone_on():
            for shopping in self._shopping:
                if shopping.done():
                    shopping.result()
            return len(self.orders) >= wanted

        eventually(has_gone_on, "more purchases")

    def close(self):
        self._stop.set()
        self._pool.shutdown()

    def assert_nothing_lost_or_doubled(self):
        cluster = self.cluster
        self.close()
        for shopping in self._shopping:
            shopping.result()
        cluster.finish_jobs()

        emails = [buyer.email for buyer in self._buyers]
        stored = cluster.sql("SELECT id, status FROM orders_order WHERE email = ANY(%s)", emails)
        assert sorted(stored) == sorted((order["id"], "confirmed") for order in self.orders)
        for order in self.orders:
            assert len(order["lines"]) == order["lines"][0]["quantity"] == 1
            assert cluster.mail.to(order["email"], f"Order {order['id']} is confirmed")

        standing = "SELECT amount FROM {} WHERE gateway = 'stripe' AND status = 'succeeded'"
        account = cluster.stripe.account
        for table, seen in ("payment", account.charged), ("refund", account.refunded):
            recorded = cluster.sql(standing.format(f"payments_{table}"))
            assert Counter(seen) == Counter(amount for (amount,) in recorded)
        assert "add up" in cluster.shopclerk.do("audit")

    def _shop(self, payment):
        for number in itertools.count():
            if self._stop.wait(PAUSE_SECONDS):
                return
            if number % ORDERS_EACH == 0:
                self._buyers.append(buyer := self.cluster.new_buyer())
            self._insist(partial(buyer.fill_cart, key=uuid.uuid4().hex))
            order = partial(buyer.post, path="orders", key=uuid.uuid4().hex, payment=payment)
            self.orders.append(self._insist(order).json())

    def _insist(self, request):
        def answer():
            try:
                response = request(next(self._servers))
            except httpx2.TransportError:
                self.dropped += 1
                return None
            if response.is_server_error:
                self.errors.append(response)
                return None
            assert response.is_success, response.text
            return response

        return eventually(answer, "an answer")
