"""Erasing a customer's personal data. Invoices, credit notes and amounts are kept for the books."""

from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import Postal, User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import erasing
from shop.carts import services as carts
from shop.carts.models import Cart
from shop.core import money, trigrams
from shop.core.errors import ShopError
from shop.coupons.models import Claim, Use
from shop.deposits import services as deposits
from shop.giftcards import services as gift_cards
from shop.giftcards.models import GiftCard
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.orders import access, funds
from shop.orders.models import Event, GuestAccess, Hold, Order, Parcel, ParcelEvent
from shop.payments import charges, disputes, sources
from shop.payments.models import Payment, Status
from shop.refunds.models import Return, ReturnPhoto
from shop.reviews.models import Favourite, Question, Review
from shop.sales import stock_alerts
from shop.sales.models import StockAlert

FINISHED = (Order.Status.DELIVERED, Order.Status.CANCELLED, Order.Status.EXPIRED)


def obstacle(user: User) -> ShopError | None:
    """Why the account cannot be erased yet. Nothing that the customer is owed may be lost."""
    if user.is_staff:
        return ShopError("is_staff", _("Ask the owner to end your staff access first."))
    if balance := deposits.balance(user):
        return ShopError(
            "deposit_not_empty",
            _("Your deposit holds %s. Spend it, or ask staff to pay it out.")
            % money.display(balance),
        )
    orders = access.orders_of(Shopper(user))
    # A parcel that was lost never arrives. Its order is done once all of it is refunded.
    unfinished = orders.exclude(status__in=FINISHED).exclude(outcome=Order.Outcome.REFUNDED)
    # A top-up that is only awaited is called off. Money that comes for it later goes back.
    awaited = Q(status=Status.PENDING) & ~Q(purpose=deposits.TOP_UP)
    waiting = awaited | Q(in_doubt=True) | Q(refunds__status=Status.PENDING)
    payments = payments_of(user, orders)
    if (
        unfinished.filter(
            lines__fee="", lines__quantity__gt=F("lines__cancelled") + F("lines__returned")
        ).exists()
        or Return.objects.filter(order__in=orders, status__in=Return.OPEN).exists()
        or orders.filter(cash_awaited__gt=0).exists()
        or payments.filter(waiting).exists()
        or disputes.undecided_among(payments).exists()
    ):
        return ShopError(
            "business_open", _("An order, return or payment is still open. Wait until it is done.")
        )
    return None


@transaction.atomic
def erase(user: User) -> None:
    """Close an account for good. Its row stays, with no name, for the ledgers that point to it."""
    # In the order that `shop.orders.changes` gives.
    carts.lock(Shopper(user))
    # By id, since which guest orders are theirs depends on the addresses that are about to go.
    listed = access.orders_of(Shopper(user)).select_for_update(no_key=True)
    orders = Order.objects.filter(pk__in=list(listed.values_list("pk", flat=True)))
    cards = gift_cards_of(user, orders)
    gift_cards.lock(cards)
    deposits.lock(user.pk)
    if refusal := obstacle(user):
        raise refusal
    if mail.allows(user.email, "deletion", a_day=1):
        mail.send(user.email, _("Your account is deleted"), templates=["account_deleted"])
    erasing.send(User, user=user)
    nobody = f"erased-{user.pk}{mail.NOWHERE}"
    cards.update(email=nobody, name="", message="", sender="", note="")
    charges.abandon(charges.of(deposits.TOP_UP, user.pk))
    for method in sources.saved_methods(user):
        sources.remove_saved_method(user, method.pk)
    key = Shopper(user).key
    for rows in (
        user.addresses.all(),
        user.tokens.all(),
        user.tax_exemptions.all(),
        stock_alerts.of(Shopper(user)),
        StockAlert.objects.filter(email=user.email),
        EmailAddress.objects.filter(user=user),
        Cart.objects.filter(owner=key),
        GuestAccess.objects.filter(Q(holder=key) | Q(order__in=orders)),
        Hold.objects.filter(order__in=orders),
        Review.objects.filter(order__in=orders),
        ReturnPhoto.objects.filter(request__order__in=orders),
        *(model.objects.filter(user=user) for model in (Claim, Favourite, Review, Question)),
    ):
        rows.delete()
    _blank_the_books(user, orders, nobody)
    User.objects.filter(pk=user.pk).update(
        email=nobody, name="", password=make_password(None), is_active=False, last_login=None
    )
    jobs.schedule(trigrams.purge)


def payments_of(user: User, orders: QuerySet[Order]) -> QuerySet[Payment]:
    """The account's own, and those of its guest orders."""
    numbers = list(orders.values_list("pk", flat=True))
    return Payment.objects.filter(Q(customer=user) | Q(purpose=funds.PURPOSE, subject__in=numbers))


def gift_cards_of(user: User, orders: QuerySet[Order]) -> QuerySet[GiftCard]:
    """Those that they bought or were sent. Each goes on working for whoever has its code."""
    numbers = list(orders.values_list("pk", flat=True))
    return GiftCard.objects.filter(Q(order__in=numbers) | Q(email__in=emails.verified(user)))


def _blank_the_books(user: User, orders: QuerySet[Order], nobody: str) -> None:
    # Country and region stay: the tax that was charged depends on them.
    personal: dict[str, object] = dict.fromkeys(set(Postal.FIELDS) - {"country", "region"}, "")
    personal |= {"billing_address": None, "link_key": None, "cancel_reason": "", "metadata": {}}
    personal["gift_recipient"] = None
    orders.update(email=nobody, papers={}, needs_repacking=False, **personal)
    Event.objects.filter(order__in=orders).delete()
    ParcelEvent.objects.filter(parcel__order__in=orders).update(note="")
    Parcel.objects.filter(order__in=orders).update(tracking_number="", tracking_url="")
    Return.objects.filter(order__in=orders).update(reason="", answer="")
    Use.objects.filter(order__in=orders.values("pk")).update(email="")
    payments_of(user, orders).update(email=nobody, refund_account="")
    user.saved_methods.update(label="")
