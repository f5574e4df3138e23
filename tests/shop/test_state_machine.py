"""Every operation of the trade, mixed at random. After each step the books must add up."""

import os
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import timedelta

import pytest
import time_machine
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core import due
from shop.core.errors import ShopError
from shop.core.models import DueWork, Shop
from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.deposits.models import Deposit
from shop.orders import amendments, checkout, deliveries, funds, takings
from shop.orders.changes import Actor, changing
from shop.orders.models import DocumentLine, Order, OrderLine
from shop.payments import charges, refunds, sandbox, sources
from shop.payments.models import Payment, Refund
from shop.project import audit
from shop.refunds import cancellations, decisions, requests
from shop.refunds.models import Return, ReturnItem
from shop.sales import stock
from shop.sales.models import Variant
from tests.shop import factories as make

OPEN = ["unpaid", "confirmed"]
SENT = ["partly_shipped", "shipped", "delivered"]
chance = st.randoms(use_true_random=True)
succeeded = Counter()


def total(rows, amount):
    return rows.aggregate(sum=Sum(amount))["sum"] or 0


class Trade(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.exits = ExitStack()
        self.exits.enter_context(transaction.atomic())
        self.clock = self.exits.enter_context(time_machine.travel(timezone.now()))
        cache.clear()

    def teardown(self):
        transaction.set_rollback(True)
        self.exits.close()

    @initialize(random=chance, includes_tax=st.booleans())
    def open_the_shop(self, random, includes_tax):
        self.random = random
        Shop.current()
        Shop.objects.update(prices_include_tax=includes_tax, bank_details="Account 1")
        make.shipping("4.99", free_above="120.00")
        self.express = make.shipping("7.77", "Express", per_kg="1.11")
        make.tax("7.25", region="CA")
        make.tax("19", region="OR")
        make.tax("5.5", region="OR", tax_class="food")
        shirt, tea = (
            make.variant("33.33", 30, grams=400),
            make.variant("0.99", 30, tax_class="food"),
        )
        self.variants = [shirt, make.variant("41.07", 6, of=shirt), tea]
        self.variants += [make.variant("33.33", 30, of=shirt), make.variant("2.49", None, of=tea)]
        self.shelved = {each.pk: each.stock for each in self.variants if each.stock is not None}
        make.coupon("PERCENT", percent="12.5", cap="20.00", stackable=True, customer_limit=2)
        make.coupon("AMOUNT", amount="10.00", minimum_spend="35.00", stackable=True, total_limit=2)
        make.coupon("SHIP", stackable=True)
        make.coupon("TEA", percent=100, products=[tea.product], total_limit=1)
        self.owner = make.owner()
        self.users = [make.customer("900.00"), make.customer("60.00")]
        self.given = 96000
        for user in self.users:
            sandbox.save_method(user)
            sandbox.save_method(user, declines=True)
        # So that the later steps of an order's life come up as often as the first.
        make.deliver(make.order(self.users[0], {shirt: 3, tea: 2}))
        make.order(self.users[0], {shirt: 2})

    def attempt(self, name, action):
        with suppress(ShopError), transaction.atomic():
            action()
            succeeded[name] += 1

    def pick(self, rows):
        rows = list(rows)
        return self.random.choice(rows) if rows else None

    def way_to_pay(self, user):
        choice = self.pick(sources.CHOICES if user else ["card", "bank_transfer"])
        return choice, self.pick(user.saved_methods.all()).pk if choice == "saved" else None

    def source(self, order):
        return sources.choose(order.customer, *self.way_to_pay(order.customer))

    def any_source(self, order):
        return self.pick([None, self.source(order)])

    def refund_to(self, order):
        return self.pick([None, order.customer and sources.choose(order.customer, "deposit")])

    def some_units(self, order):
        line = self.pick(order.lines.all())
        return {line.pk: self.random.randint(1, line.quantity)}

    def some_swaps(self, order):
        ((pk, quantity),) = self.some_units(order).items()
        siblings = Variant.objects.filter(product=order.lines.get(pk=pk).product_id)
        parts = self.pick([[quantity], [1] * quantity])
        return [amendments.Swap(pk, self.pick(siblings).pk, part) for part in parts]

    def change(self, service, orders, arguments=lambda order: (), *, staff=False, **keywords):
        """Rehearse a change to one of `orders`, and then make it, held to that preview."""
        if isinstance(orders, list):
            orders = Order.objects.filter(status__in=orders)
        if not (order := self.pick(orders)):
            return
        actor = Actor.staff(self.owner) if staff else Actor.customer(Shopper(order.customer))
        given = arguments(order)
        try:
            with changing(order.pk, actor, rehearse=True) as preview:
                service(preview, *given, **keywords)
        except ShopError:
            return
        with changing(order.pk, actor, agreed=preview.fingerprint) as change:
            service(change, *given, **keywords)
        succeeded[service.__name__] += 1

    @rule()
    def buy(self):
        user = self.pick([*self.users, None])
        shopper = Shopper(user, guest="guest")
        for variant in self.random.sample(self.variants, self.random.randint(1, 3)):
            self.attempt(
                "add", lambda v=variant: carts.add(shopper, v.pk, self.random.randint(1, 3))
            )
        codes = self.random.sample(["PERCENT", "AMOUNT", "SHIP", "TEA"], self.random.randint(0, 2))
        self.attempt("apply", lambda: coupons.apply(shopper, codes, keep_others=False))
        choices = checkout.Choices(
            *self.way_to_pay(user),
            from_deposit=self.pick([0, 1234]) if user else 0,
            new_address=make.ADDRESS,
            email="guest@example.com",
            shipping_method=self.pick([None, self.express.pk]),
        )
        self.attempt("place", lambda: checkout.place(shopper, choices))
        carts.empty(carts.lock(shopper))

    @rule()
    def top_up(self):
        user = self.pick(self.users)
        source = sources.choose(user, *self.way_to_pay(user))
        self.attempt("top_up", lambda: deposits.top_up(user, 2500, source))

    @rule()
    def adjust_a_deposit(self):
        amount = self.pick([-5000, 777])
        with suppress(ShopError):
            deposits.adjust(self.pick(self.users), amount, "Correction", self.owner)
            self.given += amount

    @rule()
    def count_stock(self):
        variant = Variant.objects.get(pk=self.pick(self.shelved))
        level = self.random.randint(0, 20)
        self.shelved[variant.pk] += level - variant.stock
        stock.count({variant.pk: level})

    @rule()
    def money_arrives_in_time_or_late(self):
        if payment := self.pick(Payment.objects.exclude(status="succeeded")):
            if payment.gateway == "bank_transfer":
                charges.mark_received(payment, self.owner)
            else:
                self.pick([sandbox.pay, sandbox.pay, sandbox.decline])(payment)
            succeeded["arrive"] += 1

    @rule()
    def the_bank_answers_a_refund(self):
        if refund := self.pick(Refund.objects.exclude(gateway="deposit")):
            if refund.gateway == "bank_transfer":
                refunds.mark_sent(refund, self.owner)
            else:
                sandbox.turn_down(refund)

    @rule()
    def staff_refund_at_the_gateway(self):
        if holding := self.pick(
            refunds.holdings(Payment.objects.filter(gateway="sandbox", purpose="order"))
        ):
            payment, left = holding
            refunds.record_outside(
                payment, f"re_{Refund.objects.count()}", self.random.randint(1, left)
            )
            succeeded["outside"] += 1

    @rule()
    def time_passes(self):
        self.clock.shift(timedelta(minutes=self.pick([1, 1, 1, 90, 12000])))
        takings.keep()
        DueWork.objects.filter(task__endswith=".deliver").delete()  # the mail has its own tests
        while due.sweep():
            pass
        assert not DueWork.objects.exclude(last_error="").exists()

    @rule()
    def pay(self):
        owing = Order.objects.filter(total__gt=F("credited") + F("held"))
        self.change(funds.pay, owing, lambda order: [self.source(order)])

    @rule()
    def change_the_payment_method(self):
        self.change(funds.change_method, OPEN, lambda order: [self.source(order)])

    @rule()
    def change_the_address(self):
        address = Address(**make.ADDRESS | {"region": self.pick(["CA", "OR", "TX"])})
        self.change(
            amendments.change_address, OPEN, lambda order: [address, self.any_source(order)]
        )

    @rule()
    def swap(self):
        self.change(amendments.swap, OPEN, lambda o: [self.some_swaps(o), self.any_source(o)])

    @rule()
    def cancel(self):
        arguments = lambda order: ["", self.refund_to(order)]  # noqa: E731
        self.change(cancellations.cancel, [*OPEN, "preparing"], arguments, staff=self.pick([0, 1]))

    @rule()
    def prepare(self):
        self.change(deliveries.prepare, ["confirmed"], staff=True)

    @rule()
    def ship(self):
        def arguments(order):
            return [deliveries.Tracking(), self.pick([None, self.some_units(order)])]

        self.change(deliveries.ship, ["confirmed", "preparing", SENT[0]], arguments, staff=True)

    @rule()
    def confirm_receipt(self):
        self.change(deliveries.confirm_receipt, SENT[:2])

    @rule()
    def ask_to_return(self):
        self.change(
            requests.request_return, SENT, lambda o: [self.some_units(o), "", self.refund_to(o)]
        )

    @rule()
    def ask_to_exchange(self):
        self.change(
            requests.request_exchange, SENT, lambda o: [self.some_swaps(o), "", self.any_source(o)]
        )

    @rule()
    def withdraw(self):
        self.change(requests.withdraw, ["preparing", *SENT], lambda o: ["", self.refund_to(o)])

    @rule(decision=st.sampled_from(["approve", "reject", "receive", "receive"]))
    def decide_a_return(self, decision):
        if request := self.pick(Return.objects.filter(status__in=Return.OPEN)):
            keywords = {"restock": self.pick([True, False])} if decision == "receive" else {}
            self.change(
                getattr(decisions, decision),
                Order.objects.filter(pk=request.order_id),
                lambda order: [request.pk],
                staff=True,
                answer="So it is.",
                **keywords,
            )

    @rule()
    def staff_refund(self):
        def arguments(order):
            units, amount = (
                self.pick([{}, self.some_units(order)]),
                self.pick([0, 1, 999, order.owed]),
            )
            credit = cancellations.Credit(units, self.pick([0, 1]), amount, self.pick([0, 1]))
            return [credit, self.refund_to(order)]

        self.change(cancellations.refund, ["confirmed", "preparing", *SENT], arguments, staff=True)

    @invariant()
    def money_in_is_money_held_plus_money_returned(self):
        paid = Payment.objects.filter(status="succeeded").exclude(gateway="deposit")
        returned = Refund.objects.exclude(status="failed").exclude(gateway="deposit")
        held = total(Order.objects, "held") + total(Deposit.objects, "balance")
        assert self.given + total(paid, "amount") == held + total(returned, "amount")

    @invariant()
    def every_unit_is_on_the_shelf_or_accounted_for(self):
        for pk, shelved in self.shelved.items():
            out = total(OrderLine.objects.filter(variant=pk), F("quantity") - F("restocked"))
            promised = ReturnItem.objects.filter(replacement=pk, request__status__in=Return.OPEN)
            held = total(promised, F("quantity") - F("settled"))
            assert Variant.objects.get(pk=pk).stock == shelved - out - held

    @invariant()
    def no_coupon_is_over_its_limit(self):
        live = Order.objects.exclude(status__in=["cancelled", "expired"])
        uses = [(o["code"], order.email) for order in live for o in order.offers]
        for coupon in Coupon.objects.all():
            buyers = Counter(email for code, email in uses if code == coupon.code)
            assert buyers.total() <= (coupon.total_limit or 999)
            assert max(buyers.values(), default=0) <= (coupon.customer_limit or 999)

    @invariant()
    def every_order_adds_up(self):
        for order in Order.objects.all():
            assert order.discount == sum(order.savings.values())
            added_tax = 0 if order.includes_tax else order.tax
            assert order.total == order.subtotal + order.shipping - order.discount + added_tax
        parts = DocumentLine.objects.order_by().values_list("document__order", "part")
        for *_, tax, amount in parts.annotate(Sum("tax"), Sum("total")):
            assert 0 <= tax <= amount

    @invariant()
    def the_audit_agrees(self):
        assert audit.faults() == []


OPERATIONS = {
    *("add", "apply", "place", "top_up", "arrive", "outside", "pay", "change_method"),
    *("change_address", "swap", "cancel", "prepare", "ship", "confirm_receipt", "refund"),
    *("request_return", "request_exchange", "withdraw", "approve", "reject", "receive"),
}


@pytest.mark.django_db
def test_the_books_add_up_after_any_mix_of_operations():
    """Set STATE_MACHINE_ROUNDS for a longer search."""
    quick = settings(
        max_examples=8, stateful_step_count=60, suppress_health_check=list(HealthCheck)
    )
    least = int(os.environ.get("STATE_MACHINE_ROUNDS", "2"))
    for round_ in range(least + 6):
        run_state_machine_as_test(seed(round_)(lambda: Trade()), settings=quick)
        if round_ + 1 >= least and set(succeeded) == OPERATIONS:
            return
    pytest.fail(f"These never succeeded, so they were not tested: {OPERATIONS - set(succeeded)}")
