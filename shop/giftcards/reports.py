"""What the shop owes on gift cards, and how that came about."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet, Sum

from shop.core.money import Money
from shop.giftcards import codes
from shop.giftcards.models import GiftCard, Move

Kind = Move.Kind


@dataclass(frozen=True)
class Liability:
    #: Less what was taken back.
    sold: Money
    issued: Money
    #: Less what was refunded to the cards.
    spent: Money
    deposited: Money

    @property
    def owed(self) -> Money:
        return self.sold + self.issued - self.spent - self.deposited


def liability() -> Liability:
    rows = Move.objects.order_by().values_list("kind").annotate(Sum("amount"))
    sums: dict[str, Money] = dict.fromkeys(Kind.values, 0) | dict(rows)
    return Liability(
        sold=sums[Kind.SOLD] + sums[Kind.TAKEN_BACK],
        issued=sums[Kind.ISSUED],
        spent=-sums[Kind.SPENT] - sums[Kind.REFUND],
        deposited=-sums[Kind.DEPOSITED],
    )


def search(cards: QuerySet[GiftCard], words: str) -> QuerySet[GiftCard]:
    """By the code's last characters, the recipient, or the order's number."""
    if not (words := words.strip()):
        return cards
    found = Q(ending=codes.tidy(words)) | Q(email__icontains=words) | Q(name__icontains=words)
    if (number := words.lstrip("#")).isdecimal() and len(number) < 18:
        found |= Q(order=int(number))
    if codes.could_be(words):
        found = Q(codes__digest=codes.digest(words))
    return cards.filter(found)
