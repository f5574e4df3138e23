"""Issuing a gift card, finding it by its code, and moving money on and off it."""

from collections.abc import Collection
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


def post(card: GiftCard, amount: Money, kind: Move.Kind, note: str = "", **cause: Any) -> Move:
    """Add a move to a locked card's ledger. Nothing else changes a balance."""
    if card.balance + amount < 0:
        names = {"card": card, "balance": money.display(card.balance)}
        raise ShopError("gift_card_refused", _("%(card)s holds only %(balance)s.") % names)
    card.balance += amount
    card.save()
    return card.moves.create(kind=kind, amount=amount, balance=card.balance, note=note, **cause)


@transaction.atomic
def issue(card: GiftCard, by: User | None = None) -> GiftCard:
    """Save a new card with its value on it, and email it. Staff issue one that has no order."""
    if card.value <= 0:
        raise Invalid("invalid", _("Give an amount above zero."), field="value")
    card.email = card.email.strip().lower()
    if card.order:
        post(card, card.value, Move.Kind.SOLD, _("Order %s") % card.order)
    else:
        post(card, card.value, Move.Kind.ISSUED, by=by)
    _send(card)
    return card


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
    _send(card)
    return card


@transaction.atomic
def set_status(pk: int, status: GiftCard.Status, by: User | None = None) -> GiftCard:
    """A disabled card keeps its balance, and takes refunds, but cannot be spent."""
    card = lock_one(pk)
    if card.status != status:
        card.status = status
        post(card, 0, Move.Kind.NOTE, _("Enabled") if card.is_active else str(status.label), by=by)
    return card


@transaction.atomic
def redeem(user: User, typed: str) -> Entry:
    """Move all that a card holds into a customer's deposit."""
    card = lock_one(find(Shopper(user), typed).card_id)
    require_usable(card)
    entry = deposits.post(user.pk, card.balance, Entry.Kind.GIFT_CARD, str(card))
    note = _("Deposit %s") % user.pk
    post(card, -entry.amount, Move.Kind.DEPOSITED, note, deposit_entry=entry)
    return entry


def _send(card: GiftCard) -> None:
    code = codes.new(card.ending)
    card.codes.create(digest=codes.digest(code))
    subject = _("Your gift card")
    if card.sender:
        subject = _("%s has sent you a gift card") % card.sender
    context = {"code": code, "amount": money.display(card.balance)}
    context |= {"name": card.name, "message": card.message, "sender": card.sender}
    mail.send(card.email, subject, templates=["gift_card"], context=context)
