"""Every operation of the trade, mixed at random. After each step the books must add up."""

import os
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import wraps
from unittest import mock

import hypothesis
import pytest
import time_machine
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import F, Q, Sum
from django.test import override_settings
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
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
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.deposits.models import Deposit, Entry
from shop.giftcards import services as gift_cards
from shop.giftcards.models import GiftCard
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.operations import audit
from shop.orders import (
    amendments,
    cash,
    checkout,
    daily_totals,
    deliveries,
    funds,
    payment_changes,
    phone_orders,
)
from shop.orders.changes import Actor, changing
from shop.orders.dispatch import batches, labels, packing
from shop.orders.models import Document, DocumentLine, Order, OrderLine, Parcel
from shop.payments import charges, disputes, refunds, sandbox, sources
from shop.payments.gateways import PREPAID
from shop.payments.models import Dispute, Payment, Refund
from shop.pricing.fees import Fee
from shop.refunds import cancellations, decisions, requests
from shop.refunds.models import Return, ReturnItem
from shop.sales import stock, timed_sales
from shop.sales.models import TimedSale, Variant
from tests.shop import factories as make
from tests.shop.giftcards import cards
from tests.shop.staff import member
from tests.shop.trade import by_customer, line_ids

OPEN = ["unpaid", "confirmed"]
SENT = ["partly_shipped", "shipped", "delivered"]
chance = st.randoms(use_true_random=True)
succeeded = Counter()
STEPS = []


def fees(goods, metadata):
    if metadata.get("wrap"):
        yield Fee("wrap", "Gift wrap", 133, sum(item.quantity for item in goods))
    if any(item.tax_class == "food" for item in goods):
        yield Fee("tin", "Deposit on the tin", 25, tax_class="food")


def total(rows, amount):
    return rows.aggregate(sum=Sum(amount))["sum"] or 0


def step(method):
    STEPS.append(method)
    return method


def after_each_write(check):
    """An invariant that is spared the many steps which find nothing to do."""

    @invariant()
    @wraps(check)
    def checked(self):
        if self.checked_at.get(check) != self.writes:
            check(self)
            self.checked_at[check] = self.writes

    return checked


@contextmanager
def moving_no_money(order):
    def figures():
        order.refresh_from_db()
        payments = funds.payments_of(order)
        moved = [*payments.values_list("pk", "amount", "status", "refunds")]
        return order.subtotal, order.savings, order.tax, order.total, order.due, order.held, moved

    before = figures()
    yield
    assert figures() == before


class Trade(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.exits = ExitStack()
        self.exits.enter_context(transaction.atomic())
        self.clock = self.exits.enter_context(time_machine.travel(timezone.now()))
        self.exits.enter_context(override_settings(SHOP_FEES=[f"{__name__}.fees"]))
        self.writes, self.checked_at, self.deck = 0, {}, []
        self.exits.enter_context(connection.execute_wrapper(self.count_writes))
        cache.clear()

    def count_writes(self, execute, sql, *rest):
        self.writes += not sql.startswith(("SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK"))
        return execute(sql, *rest)

    def teardown(self):
        with self.exits:
            faults = [] if connection.needs_rollback else audit.faults()
            transaction.set_rollback(True)
        assert faults == []

    @initialize(random=chance, includes_tax=st.booleans())
    def open_the_shop(self, random, includes_tax):
        self.random = random
        Shop.current()
        Shop.objects.update(prices_include_tax=includes_tax, bank_details="Account 1")
        Shop.objects.update(cash_on_delivery_limit=15000)
        make.shipping("4.99", free_above="120.00")
        self.express = make.shipping("7.77", "Express", per_kg="1.11", max_days=2)
        self.pickup = make.shipping(
            "1.00", "Collect", is_pickup=True, pickup_country="US", pickup_region="CA"
        )
        make.tax("7.25", region="CA")
        make.tax("19", region="OR")
        make.tax("5.5", region="OR", tax_class="food")
        make.tax("2.375", region="OR", name="City", priority=2, compound=True)
        make.tax("1.1", region="OR", name="Transit", priority=3, on_shipping=False)
        shirt, tea = (
            make.variant("33.33", 30, grams=400),
            make.variant("0.99", 30, tax_class="food"),
        )
        self.variants = [shirt, make.variant("41.07", 6, of=shirt), tea]
        self.variants += [make.variant("33.33", 30, of=shirt), make.variant("2.49", None, of=tea)]
        self.twins = [shirt.pk, self.variants[3].pk]
        self.variants.append(make.variant("7.00", 1, of=tea, backorders=True))
        self.shelved = {each.pk: each.stock for each in self.variants if each.stock is not None}
        make.coupon("PERCENT", percent="12.5", cap="20.00", stackable=True, customer_limit=2)
        make.coupon("AMOUNT", amount="10.00", minimum_spend="35.00", stackable=True, total_limit=2)
        make.coupon("SHIP", stackable=True)
        make.coupon("TEA", percent=100, products=[tea.product], total_limit=1)
        gift = {"products": [shirt.product], "get_products": [tea.product], "order_limit": 2}
        make.automatic("Free tea", stackable=True, **gift, **make.buy_get(1, 1))
        make.coupon("HALF", products=[shirt.product], **make.buy_get(1, 1, 50))
        self.owner, self.packer = make.owner(), member("refunds.decide_return")
        self.users = [make.customer("900.00"), make.customer("60.00")]
        self.users[0].tax_exemptions.create(country="US", region=self.pick(["CA", "CA", "OR"]))
        self.gift_card, self.codes = cards.on_sale("25.00"), [cards.issued("150.00").code]
        self.given = 111000
        for user in self.users:
            sandbox.save_method(user)
            sandbox.save_method(user, declines=True)
        # So that the later steps of an order's life come up as often as the first.
        user = self.users[0]
        make.order(user, {tea: 3}, "bank_transfer")
        self.wait(timedelta(days=8))
        by_card = make.order(user, {shirt: 3, tea: 2}, "card")
        sandbox.pay(funds.payments_of(by_card).get())
        request = by_customer(
            make.deliver(by_card), requests.request_return, {line_ids(by_card)[1]: 1}
        )
        with changing(by_card.pk, Actor.staff(self.packer)) as change:
            decisions.receive(change, request.pk, restock=True)
        by_customer(by_card, requests.request_return, {line_ids(by_card)[0]: 1})
        make.order(user, {shirt: 2})
        make.deliver(make.order(user, {shirt: 1, tea: 2}, "cash_on_delivery", from_deposit=500))
        with_cards = make.order(user, {self.gift_card: 2, tea: 1}, "card")
        sandbox.pay(funds.payments_of(with_cards).get())
        carts.add(Shopper(user), shirt.pk)
        coupons.apply(Shopper(user), cards.emailed_codes()[-1:])
        make.order(user, {})

    def wait(self, span):
        self.clock.shift(span)
        daily_totals.keep()
        self.codes += cards.emailed_codes()
        Job.objects.filter(task__endswith=".deliver").delete()  # the mail has its own tests
        while jobs.sweep():
            pass
        assert not Job.objects.exclude(last_error="").exists()

    def attempt(self, name, action):
        with suppress(ShopError), transaction.atomic():
            action()
            succeeded[name] += 1

    def pick(self, rows):
        rows = list(rows)
        return self.random.choice(rows) if rows else None

    def way_to_pay(self, user):
        choice = self.pick(
            sources.CHOICES if user else ["card", "bank_transfer", "cash_on_delivery"]
        )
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

    def some_variants(self, least):
        chosen = self.random.sample(self.variants, self.random.randint(least, 2))
        return {each.pk: self.random.randint(1, 2) for each in chosen}

    def some_swaps(self, order):
        ((pk, quantity),) = self.some_units(order).items()
        siblings = (
            Variant.objects.filter(product=order.lines.get(pk=pk).product_id) or self.variants
        )
        parts = self.pick([[quantity], [1] * quantity])
        return [amendments.Swap(pk, self.pick(siblings).pk, part) for part in parts]

    def even_swap(self, order):
        line = self.pick([x for x in order.goods if x.variant_id in self.twins] or order.goods)
        pk, old, quantity = line.pk, line.variant, self.random.randint(1, line.quantity)
        alike = old.product.variants.filter(regular_price=old.regular_price).exclude(pk=old.pk)
        return [amendments.Swap(pk, (self.pick(alike) or old).pk, quantity)]

    def change(self, service, orders, arguments=lambda order: (), *, staff=False, **keywords):
        """Rehearse a change to one of `orders`, and then make it, held to that preview.

        `staff` is a member of staff, or true for the owner. Says whether the change was made.
        """
        if isinstance(orders, list):
            orders = Order.objects.filter(status__in=orders)
        if not (order := self.pick(orders)):
            return False
        by = staff if staff is self.packer else self.owner
        actor = Actor.staff(by) if staff else Actor.customer(Shopper(order.customer))
        given = arguments(order)
        try:
            with changing(order.pk, actor, rehearse=True) as preview:
                service(preview, *given, **keywords)
        except ShopError:
            return False
        with changing(order.pk, actor, agreed=preview.fingerprint) as change:
            service(change, *given, **keywords)
        succeeded["cash" if service is cash.receive else service.__name__] += 1
        return True

    @rule()
    def take_a_step(self):
        """Each in turn, shuffled: drawn freely, the rare ones took five times as long to come."""
        self.deck = self.deck or self.random.sample(STEPS, len(STEPS))
        hypothesis.note((chosen := self.deck.pop()).__name__)
        chosen(self)

    @step
    def buy(self):
        user = self.pick([*self.users, None])
        shopper = Shopper(user, guest="guest")
        for variant in self.random.sample(self.variants, self.random.randint(1, 3)):
            self.attempt(
                "add", lambda v=variant: carts.add(shopper, v.pk, self.random.randint(1, 3))
            )
        codes = self.random.sample(["PERCENT", "AMOUNT", "SHIP", "TEA"], self.random.randint(0, 2))
        if self.pick([True, False]):
            self.attempt("link", lambda: coupons.follow_link(shopper, self.pick(["HALF", "TEA"])))
        self.attempt("apply", lambda: coupons.apply(shopper, codes, keep_others=False))
        carts.set_metadata(shopper, "wrap", self.pick([None, True]))
        choices = checkout.Choices(
            *self.way_to_pay(user),
            from_deposit=self.pick([0, 1234]) if user else 0,
            new_address=make.ADDRESS,
            email="guest@example.com",
            shipping_method=self.pick([None, None, self.express.pk, self.pickup.pk]),
        )
        self.attempt("place", lambda: checkout.place(shopper, choices))
        carts.empty(carts.lock(shopper))

    def a_code(self):
        return self.pick([*self.codes, *cards.emailed_codes()])

    @step
    def buy_gift_cards(self):
        shopper = Shopper(self.pick([*self.users, None]), guest="guest")
        carts.add(shopper, self.gift_card.pk, self.random.randint(1, 2))
        self.check_out("buy a gift card", shopper, self.some_variants(0))

    @step
    def pay_by_gift_card(self):
        shopper = Shopper(self.pick([*self.users, None]), guest="guest")
        self.check_out("pay by gift card", shopper, self.some_variants(1), self.a_code())

    def check_out(self, name, shopper, quantities, *codes):
        def place():
            for pk, quantity in quantities.items():
                carts.add(shopper, pk, quantity)
            coupons.apply(shopper, codes)
            way = self.way_to_pay(shopper.user)
            checkout.place(shopper, checkout.Choices(*way, **cards.GUEST))

        self.attempt(name, place)
        carts.empty(carts.lock(shopper))

    @step
    def issue_redeem_or_disable_a_gift_card(self):
        cards.issued("12.34")
        self.given += 1234
        self.attempt("redeem", lambda: gift_cards.redeem(self.pick(self.users), self.a_code()))
        status = self.pick([GiftCard.Status.ACTIVE, GiftCard.Status.DISABLED])
        gift_cards.set_status(self.pick(GiftCard.objects.all()).pk, status)

    @step
    def staff_refund_a_gift_card(self):
        def credit(order):
            return [cancellations.Credit({order.lines.get(gift_card=True).pk: 1})]

        sold = Order.objects.filter(pk__in=GiftCard.objects.values("order"))
        succeeded["refund a gift card"] += self.change(cancellations.refund, sold, credit, staff=1)

    @step
    def a_promotion_starts_or_stops(self):
        running = Coupon.objects.filter(is_automatic=True, is_active=True).exclude(name="Free tea")
        if (old := self.pick(running)) and self.pick([True, False]):
            running.filter(pk=old.pk).update(is_active=False)
        three_for_two = make.buy_get(2, 1, self.pick([100, 33]))
        make.automatic(
            "Promotion",
            **self.pick([three_for_two, {"percent": 7}, {"amount": "3.33"}, {}]),
            stackable=self.pick([True, True, False]),
            minimum_spend=self.pick(["0", "40.00"]),
            total_limit=self.pick([None, 2]),
            customer_limit=self.pick([None, 1]),
            ends=self.pick([None, timezone.now() + timedelta(hours=1)]),
        )

    @step
    def a_timed_sale_starts_or_ends(self):
        if (old := self.pick(TimedSale.objects.unfinished())) and self.pick([True, False]):
            timed_sales.end(old.pk)
        sale = TimedSale(percent=self.pick([10, 33]), ends=timezone.now() + timedelta(hours=1))
        timed_sales.create(sale, timed_sales.Scope(products=[self.pick(self.variants).product]))
        succeeded["timed sale"] += 1

    @step
    def take_a_phone_order(self):
        user = self.pick([*self.users, None])
        wanted = phone_orders.PhoneOrder(
            self.some_variants(1),
            customer=user and user.pk,
            email="" if user else "guest@example.com",
            new_address=make.ADDRESS,
            coupons=self.random.sample(["PERCENT", "AMOUNT", "SHIP"], self.random.randint(0, 1)),
        )
        balances = total(Deposit.objects, "balance")
        self.attempt("phone order", lambda: phone_orders.place(self.owner, wanted))
        assert total(Deposit.objects, "balance") == balances

    @step
    def staff_chase_or_take_what_is_due(self):
        owing = Order.objects.filter(total__gt=F("credited") + F("held"))
        self.change(funds.ask_by_link, owing, staff=True)
        if self.pick([True, False]):
            self.change(funds.mark_paid, owing, lambda order: ["Cash"], staff=True)

    @step
    def the_cash_comes_or_the_parcel_comes_back(self):
        on_delivery = Order.objects.filter(on_delivery=True)
        if self.pick([True, False]):
            sent = on_delivery.filter(cash_awaited__gt=0).exclude(lines__returning__gt=0)
            if not sent.exists():
                self.attempt("place", self.send_a_parcel_unpaid)
            self.change(cash.take_back, sent.all(), staff=True, restock=self.pick([True, False]))
        else:
            self.change(cash.receive, on_delivery, staff=True)

    def send_a_parcel_unpaid(self):
        make.deliver(make.order(self.users[0], {self.variants[4]: 1}, "cash_on_delivery"))

    @step
    def edit_the_items(self):
        by_link = self.pick([True, False])

        def edit(change, remove, add):
            change.by_link = by_link
            amendments.edit(change, remove, add)

        def arguments(order):
            return [self.pick([{}, self.some_units(order)]), self.some_variants(0)]

        self.change(edit, [*OPEN, "preparing"], arguments, staff=True)

    @step
    def cancel_items(self):
        arguments = lambda order: [self.some_units(order), "", self.refund_to(order)]  # noqa: E731
        self.change(cancellations.cancel_items, OPEN, arguments)

    @step
    def staff_start_a_return(self):
        units = lambda order: [self.some_units(order)]  # noqa: E731
        succeeded["staff's return"] += self.change(requests.request_return, SENT, units, staff=True)

    @step
    def top_up(self):
        user = self.pick(self.users)
        source = sources.choose(user, *self.way_to_pay(user))
        self.attempt("top_up", lambda: deposits.top_up(user, 2500, source))

    @step
    def adjust_a_deposit(self):
        amount = self.pick([-5000, 777])
        with suppress(ShopError):
            deposits.adjust(self.pick(self.users), amount, "Correction", self.owner)
            self.given += amount

    @step
    def count_stock(self):
        variant = Variant.objects.get(pk=self.pick(self.shelved))
        level = self.random.randint(0, 20)
        self.shelved[variant.pk] += level - variant.stock
        stock.count({variant.pk: level})

    @step
    def money_arrives_in_time_or_late(self):
        if payment := self.pick(Payment.objects.exclude(status="succeeded")):
            if payment.gateway == "bank_transfer":
                self.a_transfer_arrives(payment)
            else:
                self.pick([sandbox.pay, sandbox.pay, sandbox.decline])(payment)
            succeeded["arrive"] += 1

    def a_transfer_arrives(self, payment):
        expired = Order.objects.filter(status="expired")
        amount, before = self.pick([None, *[payment.amount // 2 + 1] * 2, 9999]), expired.count()
        succeeded["part of a transfer"] += bool(amount and amount < payment.amount)
        charges.mark_received(payment, self.owner, amount, revive=self.pick([None, None, False]))
        succeeded["revive"] += expired.count() < before

    @step
    def a_transfer_comes_after_its_order_expired(self):
        expired = Order.objects.filter(status="expired").values("pk")
        late = Payment.objects.filter(purpose="order", subject__in=expired, gateway="bank_transfer")
        if payment := self.pick(late.exclude(status="succeeded")):
            self.a_transfer_arrives(payment)

    @step
    def a_card_payment_is_disputed(self):
        paid = Payment.objects.filter(gateway="sandbox", purpose="order", status="succeeded")
        if dispute := self.pick(Dispute.objects.exclude(status="won")):
            payment, amount, stages = dispute.payment, dispute.amount, ["won", "lost"]
        elif payment := self.pick(paid.filter(disputes=None)):
            amount = self.pick([payment.amount, self.random.randint(1, payment.amount)])
            stages = ["inquiry", "open", "lost"]
        else:
            return
        stage = Dispute.Stage(self.pick(stages))
        disputes.record(payment, disputes.Report(f"dp_{payment.pk}", stage, amount))
        succeeded["dispute"] += 1

    @step
    def the_bank_answers_a_refund(self):
        if refund := self.pick(Refund.objects.exclude(gateway__in=PREPAID)):
            if refund.gateway == "bank_transfer":
                with suppress(ShopError):
                    refunds.mark_sent(refund, self.owner)
            elif not refund.dispute_id:
                sandbox.turn_down(refund)

    @step
    def staff_refund_at_the_gateway(self):
        if holding := self.pick(
            refunds.holdings(Payment.objects.filter(gateway="sandbox", purpose="order"))
        ):
            payment, left = holding
            refunds.record_outside(
                payment, f"re_{Refund.objects.count()}", self.random.randint(1, left)
            )
            succeeded["outside"] += 1

    @step
    def time_passes(self):
        self.wait(timedelta(minutes=self.pick([1, 1, 1, 90, 12000])))

    @step
    def pay(self):
        owing = Order.objects.filter(total__gt=F("credited") + F("held"))
        self.change(funds.pay, owing, lambda order: [self.source(order)])

    @step
    def change_the_payment_method(self):
        self.change(payment_changes.change_method, OPEN, lambda order: [self.source(order)])

    @step
    def change_the_address(self):
        details = {"name": self.pick(["Sam", "Kim"]), "region": self.pick(["CA", "OR", "TX"])}
        address = Address(**make.ADDRESS | details)
        self.change(
            amendments.change_address,
            [*OPEN, "preparing"],
            lambda order: [address, self.any_source(order)],
            staff=self.pick([0, 1]),
        )

    @step
    def swap(self):
        self.change(amendments.swap, OPEN, lambda o: [self.some_swaps(o), self.any_source(o)])

    @step
    def swap_like_for_like(self):
        if order := self.pick(Order.objects.filter(status__in=OPEN, lines__variant__in=self.twins)):
            with moving_no_money(order):
                only = Order.objects.filter(pk=order.pk)
                succeeded["even swap"] += self.change(
                    amendments.swap, only, lambda o: [self.even_swap(o)]
                )

    @step
    def exchange_like_for_like(self):
        if not (order := self.pick(Order.objects.filter(status__in=SENT))):
            return
        only = Order.objects.filter(pk=order.pk)
        with moving_no_money(order):
            if self.change(requests.request_exchange, only, lambda o: [self.even_swap(o)]):
                newest = lambda o: [o.returns.first().pk]  # noqa: E731
                assert self.change(decisions.receive, only, newest, staff=True, restock=True)
                succeeded["even exchange"] += 1

    @step
    def the_shop_is_renamed(self):
        Shop.objects.update(legal_name=self.pick(["A Ltd", "B Ltd"]))

    @step
    def cancel(self):
        arguments = lambda order: ["", self.refund_to(order)]  # noqa: E731
        self.change(cancellations.cancel, [*OPEN, "preparing"], arguments, staff=self.pick([0, 1]))

    @step
    def prepare(self):
        self.change(deliveries.prepare, ["confirmed"], staff=True)

    @step
    def ship(self):
        def arguments(order):
            return [deliveries.Tracking(), self.pick([None, self.some_units(order)])]

        self.change(deliveries.ship, ["confirmed", "preparing", SENT[0]], arguments, staff=True)

    @step
    def pack(self):
        self.pick([packing.slips, labels.export])(batches.waiting())

    @step
    def ship_many(self):
        """Whatever their state: each is either shipped or named."""
        every = list(Order.objects.values_list("pk", flat=True))
        chosen = {*self.random.sample(every, min(1, len(every))), *batches.waiting()[:1]}
        changed = set(Order.objects.filter(needs_repacking=True).values_list("pk", flat=True))
        outcome = batches.ship(chosen, Actor.staff(self.packer))
        assert sorted(outcome.shipped + [each.order for each in outcome.held]) == sorted(chosen)
        assert not changed.intersection(outcome.shipped)
        succeeded["ship many"] += len(outcome.shipped)
        if parcel := self.pick(Parcel.objects.filter(delivered=None)):
            orders, since = Order.objects.filter(pk=parcel.order_id), timezone.now()
            self.change(deliveries.assume_delivered, orders, lambda _: [parcel.pk, since], staff=1)

    @step
    def confirm_receipt(self):
        self.change(deliveries.confirm_receipt, SENT[:2])

    @step
    def ask_to_return(self):
        self.change(
            requests.request_return, SENT, lambda o: [self.some_units(o), "", self.refund_to(o)]
        )

    @step
    def ask_to_exchange(self):
        self.change(
            requests.request_exchange, SENT, lambda o: [self.some_swaps(o), "", self.any_source(o)]
        )

    @step
    def withdraw(self):
        self.change(requests.withdraw, ["preparing", *SENT], lambda o: ["", self.refund_to(o)])

    def decide(self, service, statuses=Return.OPEN, keywords=lambda request: {}, staff=True):
        if not (request := self.pick(Return.objects.filter(status__in=statuses))):
            return False
        only = Order.objects.filter(pk=request.order_id)
        given = keywords(request) | {"staff": staff, "answer": "So it is."}
        return self.change(service, only, lambda order: [request.pk], **given)

    @step
    def decide_a_return(self):
        self.decide(self.pick([decisions.approve, decisions.reject, decisions.cancel]))

    @step
    def receive_a_return(self):
        in_part = self.pick([True, False])

        def keywords(request):
            item = in_part and self.pick(request.items.all())
            some = [decisions.Arrival(item.line_id, 1)] if item else []
            return {"restock": self.pick([True, False]), "arrivals": some}

        by = self.pick([True, self.packer])
        if self.decide(decisions.receive, keywords=keywords, staff=by) and in_part:
            succeeded["part of a return"] += 1

    @step
    def pay_out_a_return(self):
        self.decide(decisions.settle, ["arrived"])

    @step
    def staff_refund(self):
        def arguments(order):
            units, amount = (
                self.pick([{}, self.some_units(order)]),
                self.pick([0, 1, 999, order.owed]),
            )
            credit = cancellations.Credit(
                units,
                self.pick([0, 1]),
                amount,
                self.pick([None, False, True]),
                shipped={pk: self.pick([0, count]) for pk, count in units.items() if amount},
                amount_for=self.pick([None, self.pick(order.lines.all()).pk]) if amount else None,
            )
            return [credit, self.refund_to(order)]

        self.change(cancellations.refund, ["confirmed", "preparing", *SENT], arguments, staff=True)

    @step
    def staff_refund_a_fee(self):
        paid = Order.objects.filter(status__in=["confirmed", "preparing", *SENT], lines__fee__gt="")
        credit = lambda order: [cancellations.Credit({self.pick(order.fees).pk: 1})]  # noqa: E731
        succeeded["refund a fee"] += self.change(cancellations.refund, paid, credit, staff=True)

    @after_each_write
    def no_fee_outlives_its_order_or_a_withdrawal(self):
        withdrawn = Return.objects.filter(kind="withdrawal", status="received").values("order")
        undone = Q(order__status__in=["cancelled", "expired"]) | Q(order__in=withdrawn)
        assert not OrderLine.objects.filter(undone, fee__gt="", cancelled__lt=F("quantity"))

    @after_each_write
    def money_in_is_money_held_plus_money_returned(self):
        paid = Payment.objects.filter(status="succeeded").exclude(gateway__in=PREPAID)
        returned = Refund.objects.filter(status__in=refunds.STANDING).exclude(gateway__in=PREPAID)
        held = total(Order.objects, "held") + total(Deposit.objects, "balance")
        # What bought a gift card is held by its order, and is on the card as well.
        sold = total(GiftCard.objects.exclude(order=None), F("value") + F("lost"))
        held += total(GiftCard.objects, "balance") - sold
        # A refund to the deposit is taken back when a lost dispute sends it to the card too.
        unasked = Entry.objects.filter(kind="adjustment", by=None).exclude(note="Opening balance")
        gone = total(returned, "amount") - total(unasked, "amount")
        assert self.given + total(paid, "amount") == held + gone

    @after_each_write
    def a_gift_card_is_worth_its_price_and_never_becomes_other_money(self):
        lines = OrderLine.objects.filter(gift_card=True)
        assert not lines.exclude(tax=0, discount=0, shipped=0, total=F("quantity") * 2500)
        assert not Refund.objects.filter(payment__gateway="gift_card").exclude(gateway="gift_card")
        assert not GiftCard.objects.filter(order__in=Order.objects.filter(status="unpaid"))

    @after_each_write
    def every_unit_is_on_the_shelf_or_accounted_for(self):
        for pk, shelved in self.shelved.items():
            out = total(OrderLine.objects.filter(variant=pk), F("quantity") - F("restocked"))
            promised = ReturnItem.objects.filter(replacement=pk, request__status__in=Return.OPEN)
            held = total(promised, F("quantity") - F("settled"))
            assert Variant.objects.get(pk=pk).stock == shelved - out - held

    @after_each_write
    def no_coupon_is_over_its_limit(self):
        live = Order.objects.exclude(status__in=["cancelled", "expired"])
        uses = [(o["code"], order.email) for order in live for o in order.offers]
        for coupon in Coupon.objects.all():
            buyers = Counter(email for code, email in uses if code == coupon.code)
            assert buyers.total() <= (coupon.total_limit or 999)
            assert max(buyers.values(), default=0) <= (coupon.customer_limit or 999)

    @after_each_write
    def promotions_combine_as_allowed_and_hold_back_only_for_what_is_kept(self):
        for order in Order.objects.exclude(offers=[]).prefetch_related("lines"):
            terms = order.terms
            assert len(terms) == 1 or all(each.stackable for each in terms)
            assert not order.held_back or any(line.standing for line in order.goods)
            assert order.held_back <= sum(x.total - x.share(x.standing).total for x in order.goods)
            succeeded["automatic"] += any(each.is_automatic for each in terms)
            succeeded["buy X, get Y"] += any(each.kind == "buy_get" for each in terms)
            succeeded["hold back"] += order.held_back > 0

    @after_each_write
    def every_order_adds_up(self):
        for order in Order.objects.prefetch_related("lines"):
            assert 0 <= order.credited <= order.total
            assert order.subtotal == sum(line.subtotal for line in order.lines.all())
            assert order.discount == sum(order.savings.values())
            added_tax = -order.tax_deducted if order.includes_tax else order.tax
            assert order.tax_deducted >= 0
            assert not (order.tax_relief and order.tax)
            assert order.total == order.subtotal + order.shipping - order.discount + added_tax
        parts = DocumentLine.objects.order_by().values_list("document__order", "part")
        for *_, tax, amount in parts.annotate(Sum("tax"), Sum("total")):
            assert 0 <= tax <= amount

    @after_each_write
    def each_credit_note_matches_its_invoice(self):
        documents = Document.objects.prefetch_related("lines").in_bulk()
        left = {
            (each.pk, row.part): row
            for each in documents.values()
            if each.kind == "invoice"
            for row in each.lines.all()
        }
        for note in (each for each in documents.values() if each.kind == "credit_note"):
            invoice = documents[note.corrects_id]
            assert (invoice.kind, invoice.number) == ("invoice", note.refers_to)
            for name in ("order_id", "buyer", "seller", "seller_tax_number"):
                assert getattr(note, name) == getattr(invoice, name)
            for row in note.lines.all():
                invoiced = left[invoice.pk, row.part]
                assert (row.description, row.tax_rate) == (invoiced.description, invoiced.tax_rate)
                assert row.unit_price in (None, invoiced.unit_price)
                for name in ("quantity", "tax", "total"):
                    assert -getattr(invoiced, name) <= getattr(row, name) <= 0
                    setattr(invoiced, name, getattr(invoiced, name) + getattr(row, name))

    @after_each_write
    def the_audit_agrees(self):
        """A past day that goes wrong stays wrong, so `teardown` adds those up again, once."""
        with mock.patch.object(daily_totals, "kept", list):
            assert audit.faults() == []


OPERATIONS = {
    *("link", "automatic", "buy X, get Y", "hold back", "timed sale"),
    *("phone order", "ask_by_link", "mark_paid", "edit", "cancel_items", "staff's return"),
    *("add", "apply", "place", "top_up", "arrive", "outside", "pay", "change_method"),
    *("change_address", "swap", "cancel", "prepare", "ship", "confirm_receipt", "refund"),
    *("request_return", "request_exchange", "withdraw", "approve", "reject", "receive"),
    *("settle", "even swap", "even exchange", "part of a return", "part of a transfer"),
    *("revive", "dispute", "refund a fee", "cash", "take_back"),
    *("ship many", "assume_delivered"),
    *("buy a gift card", "pay by gift card", "redeem", "refund a gift card"),
}


@pytest.mark.django_db
def test_the_books_add_up_after_any_mix_of_operations():
    """Set STATE_MACHINE_ROUNDS for a longer search."""
    quick = settings(
        max_examples=3,
        stateful_step_count=2 * len(STEPS),
        suppress_health_check=list(HealthCheck),
        # Shrinking a failure would take many minutes.
        phases=[Phase.generate],
        report_multiple_bugs=False,
    )
    least = int(os.environ.get("STATE_MACHINE_ROUNDS", "2"))
    for round_ in range(least + 20):
        run_state_machine_as_test(seed(round_)(lambda: Trade()), settings=quick)
        if round_ + 1 >= least and set(+succeeded) == OPERATIONS:
            return
    pytest.fail(f"These never succeeded, so they were not tested: {OPERATIONS - set(+succeeded)}")
