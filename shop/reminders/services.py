"""Who is reminded of their cart, and when."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails, marketing
from shop.accounts.models import MarketingConsent, User
from shop.accounts.shopper import Shopper
from shop.carts import links
from shop.carts.models import Cart, CartLine
from shop.core.models import Shop
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.orders import access
from shop.orders.models import Order
from shop.reminders.models import Reminder
from shop.sales.models import Variant
from shop.sales.pictures import in_email

#: From the last visit to the checkout.
WAIT = timedelta(hours=4)
#: Between two reminders to someone who has bought nothing meanwhile.
PAUSE = timedelta(days=30)
KEPT = timedelta(days=90)
#: To addresses that were only typed in.
A_DAY_FROM_ONE_NETWORK = 10
NOT_BOUGHT = (Order.Status.UNPAID, Order.Status.CANCELLED, Order.Status.EXPIRED)


@transaction.atomic
def switch(on: bool) -> None:
    shop = Shop.current()
    shop.sends_reminders = on
    shop.save(update_fields=["sends_reminders"])
    if not on:
        Reminder.objects.filter(sent=None).delete()


@transaction.atomic
def watch(shopper: Shopper, email: str, *, is_ticked: bool) -> None:
    """The shopper is at the checkout. `email` is empty until they have given a sound one."""
    cart = Cart.objects.select_for_update(no_key=True).filter(owner=shopper.key).first()
    waiting = Reminder.objects.filter(owner=shopper.key, sent=None)
    email = email.strip().lower()
    if not (cart and email and (is_ticked or marketing.accepts(email))):
        waiting.delete()
        return
    state = {
        "email": email,
        "mailbox": mail.mailbox(email),
        "network": "" if emails.is_proven(shopper.user, email) else shopper.network,
        "is_ticked": is_ticked,
        "variants": list(cart.lines.values_list("variant", flat=True)),
        "due": timezone.now() + WAIT,
    }
    if not waiting.update(**state):
        reminder = Reminder.objects.create(owner=shopper.key, **state)
        jobs.schedule(send, reminder.pk, at=reminder.due)


@transaction.atomic
def send(pk: int) -> datetime | None:
    """A job. The email is stored as the row is marked, so none goes twice."""
    waiting = Reminder.objects.filter(pk=pk, sent=None)
    carts = Cart.objects.filter(owner__in=waiting.values("owner"))
    cart = carts.select_for_update(no_key=True).first()
    reminder = waiting.select_for_update().first()
    if reminder is None or reminder.due > timezone.now():
        return reminder.due if reminder else None
    shopper, left = _shopper(reminder), _left_in_cart(reminder)
    if not (cart and left and _is_welcome(reminder, shopper) and _has_consent(reminder, shopper)):
        reminder.delete()
        return None
    reminder.sent, reminder.variants = timezone.now(), [each.pk for each in left]
    reminder.save()
    # A box that stayed ticked would undo an unsubscribing, at their next checkout.
    cart.draft.pop("marketing", None)
    cart.save(update_fields=["draft"])
    way_out = marketing.unsubscribe_link(reminder.email)
    # Nothing that the shopper typed goes into it, since they may have given a stranger's address.
    quantities = {each.pk: quantity for each, quantity in left.items()}
    context = {
        "items": in_email.items(left),
        "link": links.link(quantities, cart.coupon_codes),
        "way_out": way_out,
    }
    mail.send(
        reminder.email,
        _("You left something in your cart"),
        templates=["checkout_reminder"],
        context=context,
        headers=marketing.headers(way_out),
    )
    return None


def forget_old() -> None:
    Reminder.objects.filter(due__lt=timezone.now() - KEPT).delete()


def _shopper(reminder: Reminder) -> Shopper:
    kind, _colon, key = reminder.owner.partition(":")
    return Shopper(User.objects.get(pk=key)) if kind == "user" else Shopper(guest=key)


def _left_in_cart(reminder: Reminder) -> dict[Variant, int]:
    """What can still be bought. Nothing, if none of it was there at the checkout."""
    lines = CartLine.objects.filter(cart__owner=reminder.owner).select_related("variant__product")
    left = {
        line.variant: min(line.quantity, line.variant.limit or line.quantity)
        for line in lines
        if line.variant.for_sale and line.variant.in_stock
    }
    return left if any(each.pk in reminder.variants for each in left) else {}


def _is_welcome(reminder: Reminder, shopper: Shopper) -> bool:
    if not Shop.current().sends_reminders or (shopper.user and not shopper.user.is_active):
        return False
    addressed = Order.objects.filter(email=reminder.email)
    orders = access.orders_of(shopper) | addressed
    if orders.filter(created__gte=reminder.begun).exists():
        return False
    now, sent = timezone.now(), Reminder.objects.exclude(sent=None)
    # Whoever has unsubscribed as pat@ is not to be reached as pat+2@.
    spellings = sent.filter(mailbox=reminder.mailbox).exclude(email=reminder.email).values("email")
    if MarketingConsent.objects.filter(email__in=spellings, given=False).exists():
        return False
    earlier = sent.filter(Q(mailbox=reminder.mailbox) | Q(owner=reminder.owner))
    if bought := orders.exclude(status__in=NOT_BOUGHT).first():
        earlier = earlier.filter(sent__gt=bought.created)
    for when, variants in earlier.values_list("sent", "variants"):
        if (when and when > now - PAUSE) or set(variants) & set(reminder.variants):
            return False
    today = sent.filter(network=reminder.network, sent__gt=now - timedelta(days=1))
    return not reminder.network or today.count() < A_DAY_FROM_ONE_NETWORK


def _has_consent(reminder: Reminder, shopper: Shopper) -> bool:
    if reminder.is_ticked:
        marketing.agree_at_checkout(shopper.user, reminder.email, reminder.due - WAIT)
    return marketing.accepts(reminder.email)
