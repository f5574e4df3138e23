"""What Stripe keeps for an account, and the rules that it publishes for each request.

A card is named for what its bank does: "ok", "3ds", or a decline code like "insufficient_funds".
Other methods go by Stripe's names for them.
"""

import time
from itertools import count

from tests.stripe_params import Refusal

MINIMUMS = {"usd": 50, "jpy": 50, "gbp": 30}
STEPS = {"kwd": 10, "isk": 100, "ugx": 100}
CHARGED_BACK = ("needs_response", "under_review", "lost")
DEBITS = ("sepa_debit", "us_bank_account", "bacs_debit")
#: Those that wait for the customer: the `next_action`, and its field with the link.
VOUCHERS = {
    "oxxo": ("oxxo_display_details", "hosted_voucher_url"),
    "customer_balance": ("display_bank_transfer_instructions", "hosted_instructions_url"),
}
REUSABLE = ("card", "link", "paypal", *DEBITS)
NEVER_REFUNDED = ("oxxo", "boleto")
CANCELLABLE = ("requires_payment_method", "requires_confirmation", "requires_action")


class Account:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.objects = {}
        self.banks = {}
        self.events = []
        self.refunds_start_as = "succeeded"
        #: Whether Checkout Sessions use Managed Payments unless they say otherwise.
        self.managed_payments = False
        #: The currency in which the account is paid out can raise the least that it charges.
        self.minimum = 1
        #: Where Checkout's pages are.
        self.pages = "https://checkout.stripe.test"
        self._serial = count(1)

    def all(self, kind):
        return [each for each in self.objects.values() if each["object"] == kind]

    @property
    def charged(self):
        return [each["amount"] for each in self.all("payment_intent") if _is_paid(each)]

    @property
    def refunded(self):
        return [each["amount"] for each in self.all("refund") if each["status"] != "failed"]

    # What customers and banks do

    def card(self, bank="ok", customer=None):
        details = {"brand": "visa", "last4": "4242"}
        made = self._new("pm", "payment_method", type="card", card=details, customer=customer)
        self.banks[made["id"]] = bank
        return made

    def pay(self, link, bank="ok"):
        """Enter a card on a Checkout page."""
        session = self.find(link.rpartition("/")[2])
        assert session["status"] == "open", "The page has expired."
        wanted = session["_intent"]
        if not session["payment_intent"]:
            session["payment_intent"] = self.create_intent(wanted)["id"]
        intent = self.objects[session["payment_intent"]]
        card = self.card(bank)
        self._attempt(intent, card["id"], present=True)
        if _is_paid(intent):
            for_cards = session["payment_method_options"].get("card", {})
            is_kept = (wanted | for_cards).get("setup_future_usage")
            if is_kept and session["customer_creation"] == "always":
                card["customer"] = intent["customer"] = self._new("cus", "customer")["id"]
            session.update(status="complete", payment_status="paid", url=None)
            self._emit("checkout.session.completed", session)

    def pay_by(self, link, kind, **details):
        """Choose another method that the owner has turned on, and leave the Checkout page."""
        session = self.find(link.rpartition("/")[2])
        wanted = session["_intent"]
        assert kind in (session["_allowed"] or [kind]), "The page does not offer it."
        assert kind in REUSABLE or not wanted.get("setup_future_usage"), "It cannot be kept."
        intent = self.create_intent(wanted)
        method = self._new("pm", "payment_method", type=kind, customer=None, **{kind: details})
        intent["payment_method"] = method["id"]
        session.update(status="complete", url=None, payment_intent=intent["id"])
        if kind in VOUCHERS:
            action, field = VOUCHERS[kind]
            shown = {"type": action, action: {field: f"{self.pages}/voucher/{intent['id']}"}}
            intent.update(status="requires_action", next_action=shown)
        elif kind in DEBITS:
            intent["status"] = "processing"
        else:
            self._succeed(intent)
            session["payment_status"] = "paid"
        self._emit("checkout.session.completed", session)

    def clear(self, *, arrives=True):
        """Days later, the bank answers or the voucher ends. The session stays complete."""
        session = [each for each in self.all("checkout.session") if each["payment_intent"]][-1]
        intent = self.objects[session["payment_intent"]]
        if arrives:
            self._succeed(intent)
            session["payment_status"] = "paid"
        else:
            self._fail(intent, type="invalid_request_error", code="payment_method_provider_decline")
        self._emit(
            f"checkout.session.async_payment_{'succeeded' if arrives else 'failed'}", session
        )

    def authenticate(self, link, *, passes=True):
        intent = self.find(link.rpartition("/")[2])
        assert intent["status"] == "requires_action", "The link has expired."
        if passes:
            self._succeed(intent)
        else:
            self._fail(intent, code="payment_intent_authentication_failure")

    def update_refund(self, refund, status, reason="expired_or_canceled_card"):
        refund["status"] = status
        if status == "failed":
            refund["failure_reason"] = reason
        self._emit("refund.updated", refund)

    def dispute(self, status="needs_response", amount=None, reason="fraudulent"):
        """The bank questions the latest payment. A status of `warning_*` makes it an inquiry."""
        intent = [each for each in self.all("payment_intent") if _is_paid(each)][-1]
        dispute = self._new(
            "dp",
            "dispute",
            amount=amount or intent["amount"],
            currency=intent["currency"],
            payment_intent=intent["id"],
            reason=reason,
            evidence_details={"due_by": int(self.clock()) + 10 * 86400},
            metadata={},
        )
        self.update_dispute(dispute, status, "charge.dispute.created")
        return dispute

    def update_dispute(self, dispute, status, event=None):
        withdrawn = status in CHARGED_BACK
        dispute.update(status=status, is_charge_refundable=not withdrawn)
        dispute["balance_transactions"] = [{"amount": -dispute["amount"]}] * withdrawn
        for refund in self._refunds_of(dispute["payment_intent"]):
            if withdrawn and refund["status"] == "pending":
                self.update_refund(refund, "failed", "charge_for_pending_refund_disputed")
        is_over = status in ("won", "lost", "warning_closed", "prevented")
        self._emit(event or f"charge.dispute.{'closed' if is_over else 'updated'}", dispute)

    # The API

    def find(self, id, params=None, param="id"):
        if id not in self.objects:
            raise Refusal(f"No such object: '{id}'", 404, code="resource_missing", param=param)
        found = self.objects[id]
        if found.get("status") == "open" and found["expires_at"] <= self.clock():
            self._end(found)
        for path in (params or {}).get("expand", []):
            found = self._expand(found, path.split("."))
        return found

    def create_session(self, params):
        is_managed = params.get("managed_payments", {}).get("enabled", self.managed_payments)
        if is_managed and "allowed_payment_method_types" in params:
            param = "allowed_payment_method_types"
            raise Refusal(f"Managed Payments does not take {param}.", param=param)
        (line,) = params["line_items"]
        price = line["price_data"]
        amount = price["unit_amount"] * line["quantity"]
        _check_amount(amount, price["currency"], self.minimum)
        expires = params.get("expires_at", self.clock() + 86400)
        if not 1800 <= expires - self.clock() <= 86400:
            raise Refusal("Must be 30 minutes to 24 hours from now.", param="expires_at")
        session = self._new(
            "cs",
            "checkout.session",
            status="open",
            payment_status="unpaid",
            payment_intent=None,
            expires_at=expires,
            amount_total=amount,
            currency=price["currency"],
            success_url=params["success_url"],
            cancel_url=params.get("cancel_url"),
            customer_creation=params.get("customer_creation", "if_required"),
            metadata=params.get("metadata", {}),
            payment_method_options=params.get("payment_method_options", {}),
            _allowed=params.get("allowed_payment_method_types"),
            _is_managed=is_managed,
            _intent=params.get("payment_intent_data", {})
            | {"amount": amount, "currency": price["currency"]},
        )
        session["url"] = f"{self.pages}/{session['id']}"
        return session

    def expire_session(self, id, _params):
        session = self.find(id)
        if session["status"] != "open":
            raise Refusal("Only an open session can be expired.")
        self._end(session)
        return session

    def create_intent(self, params):
        _check_amount(params["amount"], params["currency"], self.minimum)
        assert not params.keys() & {"confirm", "off_session", "return_url"}, "Not served here."
        if card := params.get("payment_method"):
            self._check_card(card, params.get("customer"))
        return self._new(
            "pi",
            "payment_intent",
            amount=params["amount"],
            currency=params["currency"],
            customer=params.get("customer"),
            payment_method=card,
            status="requires_confirmation" if card else "requires_payment_method",
            next_action=None,
            last_payment_error=None,
            metadata=params.get("metadata", {}),
        )

    def confirm_intent(self, id, params):
        intent = self._changeable(id)
        card = params.get("payment_method", intent["payment_method"])
        if not card:
            raise Refusal("It has no payment method.", code="payment_intent_unexpected_state")
        self._check_card(card, intent["customer"])
        intent.setdefault("_off_session", []).append(params.get("off_session", False))
        if self.banks[card] == "3ds" and not params.get("off_session"):
            link = {"url": f"https://hooks.stripe.test/{id}", "return_url": params["return_url"]}
            action = {"type": "redirect_to_url", "redirect_to_url": link}
            intent.update(status="requires_action", next_action=action, payment_method=card)
            intent["last_payment_error"] = None
            self._emit("payment_intent.requires_action", intent)
            return intent
        self._attempt(intent, card, present=False)
        if error := intent["last_payment_error"]:
            raise Refusal("Your card was declined.", 402, **error)
        return intent

    def cancel_intent(self, id, _params):
        intent = self._changeable(id)
        intent.update(status="canceled", next_action=None)
        self._emit("payment_intent.canceled", intent)
        return intent

    def create_refund(self, params):
        intent = self.find(params["payment_intent"], param="payment_intent")
        if not _is_paid(intent):
            raise Refusal("It has no successful charge to refund.")
        if self.objects[intent["payment_method"]]["type"] in NEVER_REFUNDED:
            raise Refusal("This payment method cannot be refunded.", code="charge_not_refundable")
        if any(not each["is_charge_refundable"] for each in self._of("dispute", intent["id"])):
            raise Refusal("It has been charged back.", code="charge_disputed")
        standing = (each for each in self._refunds_of(intent["id"]) if each["status"] != "failed")
        left = intent["amount"] - sum(each["amount"] for each in standing)
        amount = params.get("amount", left)
        if not left:
            raise Refusal("It has already been refunded.", code="charge_already_refunded")
        if not 0 < amount <= left or amount % STEPS.get(intent["currency"], 1):
            raise Refusal(f"Cannot refund {amount} of {left}.", param="amount")
        refund = self._new(
            "re",
            "refund",
            amount=amount,
            payment_intent=intent["id"],
            status=self.refunds_start_as,
            metadata=params.get("metadata", {}),
        )
        self._emit("refund.created", refund)
        return refund

    def list_refunds(self, params):
        return self._list("refund", params)

    def list_disputes(self, params):
        return self._list("dispute", params)

    def _list(self, kind, params):
        if intent := params.get("payment_intent"):
            self.find(intent, param="payment_intent")
        since = params.get("created", {}).get("gte", 0)
        rows = [each for each in reversed(self._of(kind, intent)) if each["created"] >= since]
        if after := params.get("starting_after"):
            rows = rows[rows.index(self.find(after)) + 1 :]
        limit = params.get("limit", 10)
        if limit > 100:
            raise Refusal("At most 100.", param="limit")
        more = len(rows) > limit
        return {"object": "list", "url": f"/v1/{kind}s", "data": rows[:limit], "has_more": more}

    def detach(self, id, _params):
        card = self.find(id)
        if not card["customer"]:
            raise Refusal("It is not attached to a customer.")
        card["customer"] = None
        return card

    def _new(self, prefix, kind, **fields):
        id = f"{prefix}_{next(self._serial)}"
        self.objects[id] = {"id": id, "object": kind, "created": int(self.clock()), **fields}
        return self.objects[id]

    def _emit(self, type, subject):
        id = f"evt_{next(self._serial)}"
        self.events.append(
            {"id": id, "object": "event", "type": type, "data": {"object": dict(subject)}}
        )

    def _expand(self, found, path):
        if not path or found[path[0]] is None:
            return found
        return found | {path[0]: self._expand(self.objects[found[path[0]]], path[1:])}

    def _end(self, session):
        session.update(status="expired", url=None)
        self._emit("checkout.session.expired", session)

    def _changeable(self, id):
        intent = self.find(id)
        if intent["status"] not in CANCELLABLE:
            raise Refusal(f"It is {intent['status']}.", code="payment_intent_unexpected_state")
        return intent

    def _check_card(self, card, customer):
        if not customer or self.find(card, param="payment_method")["customer"] != customer:
            raise Refusal("It is not attached to that customer.", param="payment_method")

    def _attempt(self, intent, card, *, present):
        bank = self.banks[card]
        intent["payment_method"] = card
        if bank == "ok" or (bank == "3ds" and present):
            self._succeed(intent)
        elif bank == "3ds":
            code = "authentication_required"
            self._fail(intent, code=code, decline_code=code)
        else:
            self._fail(intent, code="card_declined", decline_code=bank)

    def _succeed(self, intent):
        intent.update(status="succeeded", next_action=None, last_payment_error=None)
        self._emit("payment_intent.succeeded", intent)

    def _fail(self, intent, **error):
        intent.update(status="requires_payment_method", next_action=None, payment_method=None)
        intent["last_payment_error"] = {"type": "card_error", **error}
        self._emit("payment_intent.payment_failed", intent)

    def _refunds_of(self, intent):
        return self._of("refund", intent)

    def _of(self, kind, intent):
        return [each for each in self.all(kind) if intent in (None, each["payment_intent"])]


def _is_paid(intent):
    return intent["status"] == "succeeded"


def _check_amount(amount, currency, minimum):
    if amount < max(MINIMUMS.get(currency, 1), minimum):
        raise Refusal("The amount is too small.", code="amount_too_small", param="amount")
    if amount > 99_999_999:
        raise Refusal("The amount is too large.", code="amount_too_large", param="amount")
    if amount % STEPS.get(currency, 1):
        raise Refusal(f"Not a valid amount in {currency}.", param="amount")
