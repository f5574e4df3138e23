"""What a year leaves in every table beside the orders, in proportion to them."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import CharField, Model, Value
from django.db.models.functions import Cast, Concat, Mod
from django.utils import timezone

from benchmarks.speed.ours import large_shop
from benchmarks.speed.plain_catalogue import ADDRESS
from chat import models as chat
from shop.accounts.models import MarketingConsent, User
from shop.content.models import Page
from shop.core.models import Shop
from shop.coupons.models import Coupon, Use
from shop.discovery.models import MissedSearch
from shop.giftcards.models import GiftCard, Move
from shop.orders.models import Order, PastOrder
from shop.pricing.models import TaxExemption
from shop.redirects.models import Redirect
from shop.reminders.models import Reminder
from shop.sales.models import StockAlert
from shop.webhooks.models import Delivery, Webhook

#: However large the shop, staff keep up with those who wait for them.
WAITING = 20
_SUMS = {"discount": 0, "shipping": 0, "tax": 0, "refunded": 0, "total": 2000, "spent": 2000}
_LINE = {"name": "Mug", "sku": "MUG", "quantity": 1, "unit_price": 2000, "is_shipped": True}


def load(orders: int) -> None:
    large_shop.load_orders(orders)
    with transaction.atomic():
        Order.objects.alias(half=Mod("pk", 2)).filter(half=0).update(
            customer=None,
            email=Concat(Value("guest-"), "email"),
            link_key=Concat(Value("key-"), Cast("pk", CharField())),
            channel=Order.Channel.CHAT,
        )
        Shop.objects.update(sends_reminders=True)
        _chats(orders)
        _trade(orders)
        _site(orders)


def _fill(model: type[Model], count: int, row: Callable[[int, datetime], dict[str, Any]]) -> None:
    """`row` is given a number from 1, and a moment of the year that grows with it."""
    now, step = timezone.now(), timedelta(days=365) / count
    rows = (model(**row(n, now - step * (count - n))) for n in range(1, count + 1))
    model._default_manager.bulk_create(rows)


def _chats(size: int) -> None:
    def of(n: int) -> dict[str, UUID]:
        return {"conversation_id": UUID(int=n)}

    said = {"type": "said", "text": "Do you have a cagoule?"}
    turn = {"seconds": 1, "kind": "model", "outcome": "done", "summary": said["text"], "record": {}}
    _fill(
        chat.Conversation,
        size,
        lambda n, at: {"id": UUID(int=n), "title": n, "guest": n, "updated": at},
    )
    _fill(chat.Entry, size, lambda n, at: dict(of(n), frame=said, created=at))
    _fill(chat.Outcome, size, lambda n, at: dict(of(n), started=at, answered=at))
    _fill(chat.Trace, size, lambda n, at: dict(of(n), id=UUID(int=n), started=at, **turn))
    _fill(chat.Photo, size // 10, lambda n, _: dict(of(n), small=b"small", large=b"large"))
    _fill(
        chat.OpenQuestion,
        size // 10,
        lambda n, at: dict(of(n), turn=UUID(int=n), text=said["text"], key=n // 2, created=at),
    )
    waiting = chat.Conversation.objects.filter(pk__lte=UUID(int=WAITING))
    waiting.update(handler=chat.Conversation.Handler.WAITING, unanswered_since=timezone.now())


def _trade(size: int) -> None:
    emails = list(Order.objects.order_by("pk").values_list("email", flat=True))
    users = list(User.objects.values_list("pk", flat=True))

    def to(n: int) -> dict[str, str]:
        return {"email": emails[n - 1]}

    past = dict(ADDRESS, **_SUMS, status="delivered", currency="USD", includes_tax=False)
    past |= {"lines": [_LINE], "items": "Mug MUG"}
    _fill(PastOrder, size, lambda n, at: dict(past, **to(n), id=10**6 + n, reference=n, created=at))
    _fill(MarketingConsent, size, lambda n, _: {"email": f"{n}@x.example", "given": True})
    _fill(GiftCard, size, lambda n, at: dict(to(n), id=n, value=50, balance=50, created=at))
    _fill(Move, size, lambda n, at: {"card_id": n, "kind": "issued", "amount": 50, "balance": 50})
    _fill(Coupon, size, lambda n, _: {"id": n, "code": f"ONCE{n}", "kind": "amount", "amount": 50})
    _fill(Use, size // 2, lambda n, _: dict(to(n), coupon_id=n, order=n))
    _fill(TaxExemption, size // 10, lambda n, _: {"customer_id": users[n], "country": "US"})
    _fill(Reminder, size // 4, lambda n, at: dict(to(n), owner=n, mailbox=n, due=at, sent=at))
    _fill(StockAlert, size // 2, lambda n, _: dict(to(n), variant_id=100 + n // 3, holder=n, key=n))


def _site(size: int) -> None:
    # It is off, so nothing is sent. The section `webhooks` times those that are on.
    hook = Webhook.objects.create(name="Warehouse", url="https://warehouse.example/", is_on=False)
    sent = {"webhook": hook, "event": "order.paid", "status": "delivered", "body": "{}" * 1000}
    _fill(Delivery, size, lambda n, at: dict(sent, key=n, order=n, created=at))
    _fill(Redirect, size, lambda n, _: {"source": f"/old/{n}", "target": "/products/item-51/"})
    _fill(
        MissedSearch, size, lambda n, at: {"day": at.date(), "words": f"cagoule {n}", "nothing": 1}
    )
    text = "<p>Air wool more often than you wash it.</p>" * 40
    _fill(
        Page, size // 100, lambda n, _: {"title": f"Page {n}", "handle": f"page-{n}", "body": text}
    )
