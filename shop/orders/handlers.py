"""What an order does when news of its money comes in, or its customer's address changes."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_removed
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.coupons import services as coupons
from shop.deposits import services as deposits
from shop.jobs import services as jobs
from shop.orders import (
    arrival,
    changes,
    closing,
    documents,
    funds,
    gift_cards,
    lapsing,
    payment_changes,
    revival,
    signals,
)
from shop.orders.changes import Actor, Change, changing
from shop.orders.models import Order
from shop.payments import charges, purposes, refunds
from shop.payments.models import Dispute, Payment, Refund, Status, Transfer


def payment_settled(payment: Payment) -> None:
    with changing(payment.subject, _actor(payment)) as change:
        if payment.status == Status.SUCCEEDED:
            funds.note_paid(change, payment)
            change.subject = _("Payment received")
            if change.order.is_closed:
                change.note(_("It came after the order was closed, so it goes back."))
            payment_changes.absorb(change, payment)
        else:
            funds.note_failed(change, payment)
            closing.expire_if_overdue(change)


def payment_clearing(payment: Payment) -> None:
    with changing(payment.subject, Actor()) as change:
        subject = _("How to pay") if payment.action_url else _("Your payment is on its way")
        change.note(charges.clearing_in_words(payment), subject)
        change.note(_("We keep your items, and send them once the money has come."))


def refund_settled(refund: Refund) -> None:
    with changing(refund.payment.subject, _actor(refund)) as change:
        names = funds.money_and_method(refund)
        if refund.status == Status.SUCCEEDED:
            change.announce(signals.order_refunded, refund=refund)
        if refund.dispute_id:
            step = _(
                "Your bank has given you back %(amount)s, which takes the place of our refund."
            )
            change.note(step % names, _("Your refund"))
        elif refund.status != Status.SUCCEEDED:
            step = _(
                "The refund of %(amount)s to %(how)s failed. We will send it by bank transfer."
            )
            change.note(step % names, _("Your refund"))
            for instead in refunds.unsent_transfers(funds.payments_of(change.order)).reverse()[:1]:
                funds.note_delay(change, instead)
        else:
            # One that a gateway sends goes at once, and the customer has just been told of it.
            subject = _("Refund sent") if refund.recorded_by else ""
            step = _("We have sent your refund of %(amount)s (%(how)s).") % names
            sent = _("We have sent your refund of %(amount)s (%(how)s).") % names
            change.note(step, subject, mailed=sent)


def refunded_outside(refund: Refund) -> None:
    """Credit the order. Nothing more ships once a dispute is lost, or all the money has gone."""
    actor = Actor() if refund.dispute else Actor.staff(None)
    with changing(refund.payment.subject, actor) as change:
        order, names = change.order, funds.money_and_method(refund)
        change.announce(signals.order_refunded, refund=refund)
        if refund.dispute:
            reason = _("Dispute")
            change.note(_("Your bank has given you back %(amount)s.") % names, _("Your dispute"))
        else:
            reason = _("Refund")
            funds.note_refunded(change, refund)
        if order.status != order.Status.UNPAID:
            rest, still_held = refund.amount, order.held - refund.amount
            if refund.dispute or not still_held:
                closing.stop(change, reason)
                rest = order.owed - still_held
            if rest > 0:
                documents.credit(order, reason, {}, goodwill=rest)
                Dispute.objects.filter(refunds=refund).update(deducted=rest)
            gift_cards.follow_invoice(change, money_is_gone=True)
        funds.balance(change)


def disputed(dispute: Dispute) -> None:
    with changing(dispute.payment.subject, Actor()) as change:
        order = change.order
        gift_cards.follow_disputes(order)
        if dispute.is_undecided:
            change.note(
                _("Your bank is looking into the payment. We send nothing until it is done.")
            )
        elif dispute.is_over_in_favour:
            change.note(_("Your bank has closed its case, and the payment stands."))
            if dispute.deducted:
                documents.reinstate(order, change.lines, dispute.deducted)
                dispute.deducted = 0
                dispute.save()
            deposits.undo_recovery(dispute)
            funds.balance(change)


@receiver(deposits.disputing)
def follow_top_up(customer: int, **_kwargs: Any) -> None:
    sold = Order.objects.filter(customer=customer, lines__gift_card=True).distinct()
    for pk in sold.values_list("pk", flat=True):
        jobs.run_on_commit(gift_cards.follow_top_up, pk)


@receiver(coupons.listing_unpaid)
def list_unpaid(**_kwargs: Any) -> QuerySet[Order, int]:
    return Order.objects.filter(status=Order.Status.UNPAID).values_list("pk", flat=True)


@receiver(changes.finishing)
def announce_arrival(change: Change, **_kwargs: Any) -> None:
    arrival.announce(change)


@receiver(changes.finishing)
def keep_deadline(change: Change, **_kwargs: Any) -> None:
    lapsing.keep_deadline(change)


@receiver(post_save, sender=User)
def follow_main_address(
    instance: User, created: bool, update_fields: frozenset[str] | None, **_kwargs: Any
) -> None:
    if not created and (update_fields is None or "email" in update_fields):
        instance.orders.exclude(email=instance.email).update(email=instance.email)


@receiver(email_removed)
def keep_guest_orders(user: User, email_address: EmailAddress, **_kwargs: Any) -> None:
    if email_address.verified:
        Order.objects.filter(email=email_address.email, customer=None).update(email=user.email)


def _actor(row: Transfer) -> Actor:
    return Actor.staff(row.recorded_by) if row.recorded_by else Actor()


purposes.registry[funds.PURPOSE] = purposes.Purpose(
    lock=changes.lock,
    settled=payment_settled,
    clearing=payment_clearing,
    refunded_outside=refunded_outside,
    refund_settled=refund_settled,
    recover=deposits.recover,
    disputed=disputed,
    outlook=revival.outlook,
    revive=revival.revive,
)
