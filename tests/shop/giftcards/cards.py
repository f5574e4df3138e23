"""Gift cards for tests. A code is read where its recipient would: in the email."""

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.money import from_decimal
from shop.giftcards import services
from shop.giftcards.models import GiftCard
from shop.jobs.models import Job
from shop.sales import services as catalogue
from tests.shop import factories as make
from tests.shop.trade import text

GUEST = {"email": "guest@example.com", "new_address": make.ADDRESS}


def emailed_codes():
    """Of the emails that wait to be sent, oldest first."""
    waiting = Job.objects.filter(task="shop.jobs.mail.deliver").order_by("pk")
    return [job.arguments[5]["code"] for job in waiting if job.arguments[4] == ["gift_card"]]


def issued(amount="30.00", email="winner@example.com", **fields):
    """A card from staff, with its `code`."""
    card = services.issue(GiftCard(value=from_decimal(amount), email=email, **fields))
    card.code = emailed_codes()[-1]
    return card


def on_sale(price="50.00", **fields):
    variant = make.variant(price, name="Gift card", **fields)
    catalogue.change_product(variant.product_id, {"is_gift_card": True})
    return type(variant).objects.get(pk=variant.pk)


def left_on(card):
    card.refresh_from_db()
    return text(card.balance)


def spend(code, price="20.00", payment="gift_card", user=None, quantity=1, **choices):
    """Buy something with a card: as a guest, unless a user is given."""
    shopper = Shopper(user) if user else Shopper(guest=f"guest{next(make.serial)}")
    carts.add(shopper, make.variant(price).pk, quantity)
    coupons.apply(shopper, [code])
    return make.order(shopper, {}, payment, **choices, **{} if user else GUEST)
