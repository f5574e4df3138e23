"""Erasing a customer's personal data. Invoices, credit notes and amounts are kept for the books."""

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from shop.accounts.models import Postal, User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import erasing
from shop.carts import services as carts
from shop.carts.models import Cart
from shop.core import due, mail, money, trigrams
from shop.core.errors import ShopError
from shop.coupons.models import Claim, Use
from shop.deposits import services as deposits
from shop.orders.models import Event, Order, Parcel, ParcelEvent, Pass
from shop.payments import sources
from shop.payments.models import Payment, Status
from shop.refunds.models import Return
from shop.support.models import Favourite, Question, Review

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
    # A parcel that was lost never arrives. Its order is done once every unit is refunded.
    unfinished = user.orders.exclude(status__in=FINISHED)
    waiting = Q(status=Status.PENDING) | Q(refunds__status=Status.PENDING)
    if (
        unfinished.filter(lines__quantity__gt=F("lines__cancelled") + F("lines__returned")).exists()
        or Return.objects.filter(order__customer=user, status__in=Return.OPEN).exists()
        or user.payments.filter(waiting).exists()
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
    list(user.orders.select_for_update(no_key=True).values_list("pk"))
    deposits.lock(user.pk)
    if refusal := obstacle(user):
        raise refusal
    mail.send(user.email, _("Your account is deleted"), _("We keep only your invoices, by law."))
    erasing.send(User, user=user)
    for method in sources.saved_methods(user):
        sources.remove_saved_method(user, method.pk)
    key = Shopper(user).key
    for rows in (
        user.addresses.all(),
        user.tokens.all(),
        Cart.objects.filter(owner=key),
        Pass.objects.filter(holder=key),
        *(model.objects.filter(user=user) for model in (Claim, Favourite, Review, Question)),
    ):
        rows.delete()
    nobody = f"erased-{user.pk}@erased.invalid"
    _blank_the_books(user, nobody)
    User.objects.filter(pk=user.pk).update(
        email=nobody, name="", password=make_password(None), is_active=False, last_login=None
    )
    due.schedule(trigrams.purge)


def _blank_the_books(user: User, nobody: str) -> None:
    # Country and region stay: the tax that was charged depends on them.
    personal = dict.fromkeys(set(Postal.FIELDS) - {"country", "region"}, "")
    user.orders.update(email=nobody, cancel_reason="", **personal)
    Event.objects.filter(order__customer=user).delete()
    ParcelEvent.objects.filter(parcel__order__customer=user).update(note="")
    Parcel.objects.filter(order__customer=user).update(tracking_number="", tracking_url="")
    Return.objects.filter(order__customer=user).update(reason="", answer="")
    Use.objects.filter(user=user).update(email=nobody)
    Payment.objects.filter(customer=user).update(email=nobody)
    user.saved_methods.update(label="")
