"""A shop scaled out: two servers, Celery's worker and beat, PostgreSQL and Redis."""

import json
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import httpx2

from tests import stripe_server
from tests.chat.wire import Chat
from tests.conftest import ROOT
from tests.operations.processes import PATIENCE, Shopclerk, eventually
from tests.operations.services import Mailbox, Redis
from tests.scripted_model import ScriptedModel

BUYERS = 200
CSRF = "x" * 32
# Each lets a test hold one buyer's checkout at a known point, by holding a lock of that name.
PAUSES = """
CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext(TG_NAME || NEW.email)); RETURN NULL;
END $$;
CREATE TRIGGER halfway AFTER INSERT ON payments_payment FOR EACH ROW EXECUTE FUNCTION pause();
CREATE CONSTRAINT TRIGGER committing AFTER INSERT ON orders_order INITIALLY DEFERRED
  FOR EACH ROW EXECUTE FUNCTION pause();
"""
#: Work that is rightly left for later: an order's expiry, and the hourly look at Stripe's refunds.
PRESSING = "task NOT LIKE '%%.expire' AND task NOT LIKE '%%.watch'"


class PatientChat(Chat):
    def receive(self):
        return json.loads(self.socket.recv(timeout=PATIENCE))


@dataclass
class Buyer:
    cluster: "Cluster"
    email: str
    token: str

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    def get(self, server, path):
        return self.cluster.http.get(f"{server.url}/api/v1/{path}/", headers=self.headers)

    def post(self, server, path, key=None, **body):
        headers = self.headers | {"Idempotency-Key": key or uuid.uuid4().hex}
        return self.cluster.http.post(f"{server.url}/api/v1/{path}/", json=body, headers=headers)

    def fill_cart(self, server, key=None):
        return self.post(server, "cart/items", key, variant=self.cluster.variant, quantity=1)

    def buy(self, server, payment="deposit"):
        self.fill_cart(server).raise_for_status()
        return self.post(server, "orders", payment=payment).raise_for_status().json()

    def orders(self, server):
        return self.get(server, "orders").raise_for_status().json()["results"]

    def chat(self, server, **query):
        return closing(PatientChat(server.url, self.headers, **query))


class Cluster(ExitStack):
    def start(self, folder, postgres):
        self.postgres, self._hurried = postgres, {}
        self.redis = self.enter_context(Redis(folder))
        self.mail = self.enter_context(Mailbox())
        self.stripe = self.enter_context(stripe_server.StripeServer())
        self.model = self.enter_context(ScriptedModel())
        # A connection for each request, since a server may have been killed after the last.
        self.http = self.enter_context(
            httpx2.Client(timeout=PATIENCE, trust_env=False, headers={"Connection": "close"})
        )
        self.shopclerk = shopclerk = Shopclerk(
            folder,
            DATABASE_URL=postgres.new_database(name := f"shop_{uuid.uuid4().hex}"),
            REDIS_URL=self.redis.url,
            EMAIL_URL=self.mail.url,
            FORWARDED_ALLOW_IPS="127.0.0.1",
            SHOP_WEBHOOK_NETWORKS="127.0.0.1",
            CLERK_LIMITS='{"LEASE_SECONDS": 5}',
            STRIPE_SECRET_KEY=stripe_server.SECRET_KEY,
            STRIPE_WEBHOOK_SECRET=stripe_server.WEBHOOK_SECRET,
            TEST_STRIPE_ORIGIN=self.stripe.origin,
            DJANGO_SETTINGS_MODULE="tests.operations.settings",
            PYTHONPATH=str(ROOT),
            **self.model.env,
        )
        self.database = name
        self.a, self.b = self.servers = shopclerk.server("serve"), shopclerk.server("serve")
        self.worker = shopclerk.process("worker", ready="Working")
        self.beat = shopclerk.process("beat", ready="Keeping time")
        self.processes = [self.a, self.b, self.worker, self.beat]
        for process in self.processes:
            self.callback(process.kill)
        self.mend()  # All at once, on an empty database.

        cards = [self.stripe.account.card("ok", "cus_1")["id"] for _ in range(BUYERS)]
        code = f"from tests.operations.stocking import stock; stock({cards})"
        made = json.loads(shopclerk.do("shell", "-v0", "-c", code))
        self.variant, self.owner = made["variant"], made["owner"]
        self._buyers = [Buyer(self, **buyer) for buyer in made["buyers"]]
        with postgres.connect(name) as connection:
            connection.execute(PAUSES)

    def mend(self):
        """Start whatever is not running."""
        self.stripe.mend()
        self.mail.is_up = True
        for group in ([self.postgres, self.redis], self.processes):
            for process in group:
                process.launch()
            for process in group:
                process.start()

    def new_buyer(self):
        return self._buyers.pop()

    def sql(self, query, *parameters):
        with self.postgres.connect(self.database) as connection:
            cursor = connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else None

    def form(self, server, path, fields, session="", **headers):
        """Post as a browser does."""
        headers |= {"Cookie": f"csrftoken={CSRF}; sessionid={session}", "X-CSRFToken": CSRF}
        return self.http.post(f"{server.url}{path}", data=fields, headers=headers)

    @contextmanager
    def pausing(self, point, buyer):
        """Yields a function that returns once the buyer's checkout has stopped at the point."""
        with self.postgres.connect(self.database) as holder:
            holder.execute("SELECT pg_advisory_lock(hashtext(%s))", [point + buyer.email])
            waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            yield lambda: eventually(lambda: self.sql(waiting), f"a checkout at {point}")

    def hurry(self, task=""):
        """Skip the wait for a retry, or for the lease of a dead process."""
        query = f"SELECT id, attempts, due FROM jobs_job WHERE {PRESSING} AND due > now()"
        for pk, attempts, due in self.sql(f"{query} AND task LIKE %s", f"%{task}"):
            # Hurried again while it runs, slow work would be started over and over.
            if time.monotonic() > self._hurried.get((pk, attempts), 0):
                self._hurried[pk, attempts] = time.monotonic() + 5
                self.sql("UPDATE jobs_job SET due = now() WHERE id = %s AND due = %s", pk, due)

    def finish_jobs(self):
        left = f"SELECT 1 FROM jobs_job WHERE {PRESSING}"
        eventually(lambda: self.hurry() or not self.sql(left), "the end of the jobs")
