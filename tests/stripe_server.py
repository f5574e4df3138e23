"""Stripe's API on loopback, for the real SDK to talk to. It is written from Stripe's documentation.

with StripeServer() as server:
    settings.STRIPE_API_BASE = server.origin
    server.spoil("create_refund", "drop", times=2)  # the SDK retries once
    ...
    assert server.account.refunded == [1000]
"""

import hmac
import json
import re
import threading
import time
from collections import defaultdict
from urllib.parse import parse_qs, parse_qsl, urlsplit

from stripe import params
from stripe.params import checkout

from tests.loopback import Loopback
from tests.stripe_account import Account
from tests.stripe_params import Refusal, read

SECRET_KEY, WEBHOOK_SECRET = "sk_test_loopback", "whsec_loopback"
KEYS_LAST = 24 * 3600
ROUTES = {
    r"POST checkout/sessions": ("create_session", checkout.SessionCreateParams),
    r"GET checkout/sessions/(cs_\w+)": ("find", checkout.SessionRetrieveParams),
    r"POST checkout/sessions/(cs_\w+)/expire": ("expire_session", checkout.SessionExpireParams),
    r"POST payment_intents": ("create_intent", params.PaymentIntentCreateParams),
    r"GET payment_intents/(pi_\w+)": ("find", params.PaymentIntentRetrieveParams),
    r"POST payment_intents/(pi_\w+)/confirm": ("confirm_intent", params.PaymentIntentConfirmParams),
    r"POST payment_intents/(pi_\w+)/cancel": ("cancel_intent", params.PaymentIntentCancelParams),
    r"POST payment_methods/(pm_\w+)/detach": ("detach", params.PaymentMethodDetachParams),
    r"POST refunds": ("create_refund", params.RefundCreateParams),
    r"GET refunds": ("list_refunds", params.RefundListParams),
    r"GET disputes": ("list_disputes", params.DisputeListParams),
}
PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><title>Checkout</title><p role="alert">{error}</p>
<form method="post"><button name="bank" value="ok">Pay</button>
<button name="bank" value="generic_decline">Pay with a bad card</button></form>
<a href="{cancel_url}">Back to the shop</a>"""
#: How a request can go wrong. A `Refusal` is a fault too, and so is a function, which runs between
#: the work and the reply.
FAULTS = {
    "lose": "It never arrives.",
    "drop": "It is done, and the connection closes without a reply.",
    "hang": "It is done, and no reply ever comes.",
    "busy": "429, before the idempotency key is looked at.",
    "err": "500 with nothing done, replayed under the same key.",
    "err_after": "It is done, but the reply is a 500, replayed under the same key.",
}
SERVER_ERROR = Refusal("Something went wrong on Stripe's end.", 500, "api_error")


class StripeServer(Loopback):
    def __init__(self, clock=time.time):
        self.account = Account(clock)
        #: The name of each request that came, such as "create_refund".
        self.requests = []
        #: Called as each request comes, while its sender waits.
        self.on_request = lambda: None
        #: What a restricted key may not read or write, such as "checkout" or "disputes".
        self.forbidden = set()
        self._faults = defaultdict(list)
        self._replies = {}
        self._lock = threading.RLock()
        self._closing = threading.Event()
        super().__init__()
        self.account.pages = f"{self.origin}/pay"

    def spoil(self, request, fault, times=1):
        assert not isinstance(fault, str) or fault in FAULTS
        self._faults[request] += [fault] * times

    def mend(self):
        self._faults.clear()

    def close(self):
        self._closing.set()
        super().close()

    def handle(self, http, body):
        if http.path.startswith("/pay/"):
            self._serve_page(http, body)
        else:
            self._serve_api(http, body)

    def _serve_api(self, http, body):
        self.on_request()
        url = urlsplit(http.path)
        name, published, ids = _route(f"{http.command} {url.path.removeprefix('/v1/')}")
        with self._lock:
            self.requests.append(name)
            fault = self._faults[name].pop(0) if self._faults[name] else None
            try:
                if http.headers["Authorization"] != f"Bearer {SECRET_KEY}":
                    raise Refusal("Invalid API Key provided.", 401)
                if lacking := _resources(url) & self.forbidden:
                    raise Refusal(f"This key lacks a permission for {min(lacking)}.", 403)
                if fault == "busy":
                    raise Refusal("Too many requests.", 429, code="rate_limit")
                request = (name, *ids, read(body.decode() or url.query, published))
                if fault != "lose":
                    status, reply = self._once(http.headers["Idempotency-Key"], request, fault)
            except Refusal as refusal:
                status, reply = refusal.status, json.dumps(refusal.body)
        if callable(fault):
            fault()
        if fault == "hang":
            self._closing.wait()
        if fault in ("lose", "drop", "hang"):
            http.close_connection = True
        else:
            http.answer(status, reply.encode(), {"Stripe-Should-Retry": "false"})

    def _serve_page(self, http, body):
        """Checkout's page. After a decline it stays open, for another card."""
        with self._lock:
            session = self.account.find(http.path.removeprefix("/pay/"))
            if (bank := parse_qs(body.decode()).get("bank")) and session["status"] == "open":
                self.account.pay(http.path, bank[0])
        if session["status"] == "complete":
            return http.answer(303, b"", {"Location": session["success_url"]})
        error = "Expired." if session["status"] == "expired" else "Declined." if bank else ""
        page = PAGE.format(error=error, cancel_url=session["cancel_url"])
        return http.answer(200, page.encode(), {"Content-Type": "text/html"})

    def _once(self, key, request, fault):
        now = self.account.clock()
        at, first, reply = self._replies.get(key, (0, None, None))
        if now - at < KEYS_LAST:
            if first != request:
                raise Refusal("That key came with other parameters.", type="idempotency_error")
            return reply
        try:
            reply = 200, json.dumps(self._work(request, fault))
        except Refusal as refusal:
            reply = refusal.status, json.dumps(refusal.body)
        if key:
            self._replies[key] = now, request, reply
        return reply

    def _work(self, request, fault):
        if isinstance(fault, Refusal):
            raise fault
        name, *arguments = request
        result = None if fault == "err" else getattr(self.account, name)(*arguments)
        if fault in ("err", "err_after"):
            raise SERVER_ERROR
        return result


def signed(event, secret=WEBHOOK_SECRET, age=0):
    """A webhook's body and its `Stripe-Signature`."""
    body, at = json.dumps(event), int(time.time()) - age
    digest = hmac.new(secret.encode(), f"{at}.{body}".encode(), "sha256").hexdigest()
    return body, f"t={at},v1={digest}"


def _resources(url):
    """A key needs a permission for the object that it asks for, and for each that it expands."""
    expanded = [path for name, path in parse_qsl(url.query) if name.startswith("expand")]
    return {url.path.split("/")[2], *(f"{part}s" for path in expanded for part in path.split("."))}


def _route(request):
    for pattern, (name, published) in ROUTES.items():
        if match := re.fullmatch(pattern, request):
            return name, published, match.groups()
    raise NotImplementedError(request)
