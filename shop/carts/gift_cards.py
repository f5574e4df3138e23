"""The gift cards on a cart. They pay at the checkout, and until then hold nothing back."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts.models import Cart
from shop.core.errors import Invalid
from shop.core.money import Money
from shop.giftcards import codes
from shop.giftcards import services as cards
from shop.giftcards.models import Code, GiftCard
from shop.pricing.lines import Bill

MAX_CARDS = 10
#: What each card pays.
Shares = list[tuple[GiftCard, Money]]


def add(shopper: Shopper, cart: Cart, typed: str) -> None:
    """To a locked cart, which the caller saves."""
    code = cards.find(shopper, typed)
    cards.require_usable(code.card)
    if not cart.lines.filter(variant__product__is_gift_card=False).exists():
        why = _("A gift card can’t pay for another gift card.")
        raise Invalid("gift_card_refused", why, field="code")
    if len({*cart.gift_cards, code.pk}) > MAX_CARDS:
        raise Invalid("too_many_gift_cards", _("Use at most %s gift cards.") % MAX_CARDS)
    add_known(cart, [code.pk])


def add_known(cart: Cart, code_ids: Iterable[int]) -> None:
    """Those that this shopper has entered before."""
    cart.gift_cards = list(dict.fromkeys([*cart.gift_cards, *code_ids]))[:MAX_CARDS]


def remove(cart: Cart, ending: str) -> None:
    """From a locked cart, which the caller saves."""
    if cart.gift_cards:
        on_it = Code.objects.filter(pk__in=cart.gift_cards)
        others = on_it.exclude(card__ending=codes.tidy(ending))
        cart.gift_cards = list(others.values_list("pk", flat=True))


def lock(cart: Cart) -> None:
    if cart.gift_cards:
        cards.lock(cards.opened_by(cart.gift_cards))


def shares(held: Sequence[GiftCard], bill: Bill, leave: Money = 0) -> Shares:
    """They never pay for gift cards, or a stolen one could be traded for a clean one."""
    left, paying = max(0, bill.total - max(bill.gift_cards, leave)), []
    for card in held:
        paying.append((card, amount := min(card.balance, left) if card.is_active else 0))
        left -= amount
    return paying
