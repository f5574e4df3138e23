"""Issuing a gift card, finding it by its code, and moving money on and off it."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.core import money
from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.money import Money
from shop.core.rates import RateLimit
from shop.deposits import services as deposits
from shop.deposits.models import Entry
from shop.giftcards import codes
from shop.giftcards.models import Code, GiftCard, Move
from shop.jobs import mail

VIEW, ISSUE, MANAGE = (f"giftcards.{verb}_giftcard" for verb in ("view", "add", "change"))
WRONG_CODES = RateLimit("wrong-gift-card-codes", 20)


def find(shopper: Shopper, typed: str) -> Code:
    WRONG_CODES.check(shopper.origin)
    if code := Code.objects.select_related("card").filter(digest=codes.digest(typed)).first():
        return code
    WRONG_CODES.count(shopper.origin)
    raise NotFound(_("We don’t know that gift card. Check the code in its email."), field="code")


def obstacle(card: GiftCard) -> str:
    """Why it cannot be spent. Empty if it can."""
    if not card.is_active:
        return _("%s is disabled. Our staff can tell you more.") % card
    return "" if card.balance else _("%s has nothing left on it.") % card


def require_usable(card: GiftCard) -> None:
    if why := obstacle(card):
        raise ShopError("gift_card_refused", why, field="code")


def opened_by(code_ids: Collection[int]) -> QuerySet[GiftCard]:
    """The oldest first, as they are locked and spent."""
    own = Code.objects.filter(pk__in=code_ids).values("card")
    return GiftCard.objects.filter(pk__in=own).order_by("pk")


def lock(cards: QuerySet[GiftCard]) -> list[GiftCard]:
    return list(cards.select_for_update(no_key=True).order_by("pk"))


def lock_one(pk: int) -> GiftCard:
    if found := lock(GiftCard.objects.filter(pk=pk)):
        return found[0]
    raise NotFound(_("No gift card has that id. Look it up in the list."))


def post(card: GiftCard, amount: Money, kind: Move.Kind, note: str = "", **cause: Any) -> None:
    post_all([Move(card=card, kind=kind, amount=amount, note=note, **cause)])


def post_all(moves: Sequence[Move]) -> None:
    """Add moves to locked cards' ledgers, and save the cards. Nothing else changes a balance."""
    for move in moves:
        card = move.card
        if card.balance + move.amount < 0:
            names = {"card": card, "balance": money.display(card.balance)}
            raise ShopError("gift_card_refused", _("%(card)s holds only %(balance)s.") % names)
        move.balance = card.balance = card.balance + move.amount
    GiftCard.objects.bulk_update({move.card for move in moves}, GiftCard.CHANGING)
    Move.objects.bulk_create(moves)


@transaction.atomic
def issue(card: GiftCard, by: User | None = None) -> GiftCard:
    """Save a new card from staff with its value on it, and email it."""
    if card.value <= 0:
        raise Invalid("invalid", _("Give an amount above zero."), field="value")
    issue_all([card], Move.Kind.ISSUED, by=by)
    return card


def issue_all(cards: Sequence[GiftCard], kind: Move.Kind, **cause: Any) -> None:
    """New cards that have one sender and one recipient."""
    for card in cards:
        card.email = card.email.strip().lower()
    GiftCard.objects.bulk_create(cards)
    post_all([Move(card=card, kind=kind, amount=card.value, **cause) for card in cards])
    _send(cards)


@transaction.atomic
def send_again(pk: int, by: User, email: str = "") -> GiftCard:
    """Email a new code. The earlier ones stop working if it goes to another address."""
    card, email = lock_one(pk), email.strip().lower()
    require_usable(card)
    note = _("Sent again.")
    if email not in ("", card.email):
        # Whoever can choose the address can spend the card.
        if not by.has_perm(ISSUE):
            why = _("Only staff who may issue gift cards can send one to another address.")
            raise Invalid("not_allowed", why, field="email")
        card.email = email
        card.codes.all().delete()
        note = _("Sent to another address. Its earlier codes no longer work.")
    elif card.email.endswith(mail.NOWHERE):
        raise Invalid("required", _("Its address was erased. Give another."), field="email")
    post(card, 0, Move.Kind.NOTE, note, by=by)
    _send([card])
    return card


@transaction.atomic
def set_status(pk: int, status: GiftCard.Status, by: User | None = None) -> GiftCard:
    """A disabled card keeps its balance, and takes refunds, but cannot be spent."""
    card = lock_one(pk)
    if card.status != status:
        mark([card], status, by)
    return card


def mark(cards: Sequence[GiftCard], status: GiftCard.Status, by: User | None = None) -> None:
    """Give locked cards another status."""
    note = _("Enabled") if status == GiftCard.Status.ACTIVE else str(status.label)
    for card in cards:
        card.status = status
    post_all([Move(card=card, kind=Move.Kind.NOTE, amount=0, note=note, by=by) for card in cards])


@transaction.atomic
def redeem(user: User, typed: str) -> Entry:
    """Move all that a card holds into a customer's deposit."""
    card = lock_one(find(Shopper(user), typed).card_id)
    require_usable(card)
    entry = deposits.post(user.pk, card.balance, Entry.Kind.GIFT_CARD, str(card))
    note = _("Deposit %s") % user.pk
    post(card, -entry.amount, Move.Kind.DEPOSITED, note, deposit_entry=entry)
    return entry


def _send(cards: Sequence[GiftCard]) -> None:
    made, first = {card: codes.new(card.ending) for card in cards}, cards[0]
    Code.objects.bulk_create(Code(card=card, digest=codes.digest(x)) for card, x in made.items())
    subject = _("Your gift card")
    if first.sender:
        subject = _("%s has sent you a gift card") % first.sender
    words = {"name": first.name, "message": first.message, "sender": first.sender}
    each = [words | {"code": x, "amount": money.display(card.balance)} for card, x in made.items()]
    mail.send_each(first.email, subject, "gift_card", each)
