"""What the clerk earned, cost and solved in a period, as far as one member of staff may see."""

from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db.models import Count, Exists, F, OuterRef, Q, Sum
from django.utils.translation import gettext as _

from chat.budgets import costs
from chat.conf import config
from chat.core import outcomes
from chat.handoff import inbox
from chat.models import Day, OpenQuestion, Outcome
from shop.accounts.models import User
from shop.core import money
from shop.core.money import Money
from shop.orders.models import Document, DocumentLine, Order
from shop.orders.reports import Period

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Sales:
    """Counted as the revenue report counts, so that the channels add up to it."""

    channel: str
    orders: int = 0
    #: Invoices less credit notes, without tax.
    net: Money = 0

    @property
    def title(self) -> str:
        return str(dict(Order.Channel.choices).get(self.channel, _("Not recorded")))


@dataclass(frozen=True)
class Earnings:
    period: Period
    tally: outcomes.Tally
    #: In billionths of the clerk's currency. None if the owner has entered no prices.
    spent: int | None
    #: Each of these is None for someone who may not see the rows behind it.
    channels: list[Sales] | None
    unanswered: list[outcomes.Gap] | None

    @property
    def in_chat(self) -> Sales | None:
        return self._through(Order.Channel.CHAT)

    @property
    def helped(self) -> Sales | None:
        return self._through(Order.Channel.HELPED)

    @property
    def cost(self) -> Decimal | None:
        return None if self.spent is None else Decimal(self.spent) / costs.UNIT

    @property
    def cost_shown(self) -> str:
        return "" if self.spent is None else costs.display(self.spent)

    @property
    def cost_currency(self) -> str:
        return config().currency

    @property
    def times_its_cost(self) -> Decimal | None:
        """Of orders placed in the chat. No rate of exchange is known, so both need one currency."""
        if self.in_chat and self.cost and self.cost_currency == settings.SHOP_CURRENCY:
            return round(money.to_decimal(self.in_chat.net) / self.cost, 1)
        return None

    def _through(self, channel: str) -> Sales | None:
        if self.channels is None:
            return None
        return next((each for each in self.channels if each.channel == channel), Sales(channel))


def of(period: Period, reader: User, questions: int) -> Earnings:
    days = Day.objects.filter(day__range=(period.start, period.end))
    spent = days.aggregate(sum=Sum("cost", default=0))["sum"]
    asked = OpenQuestion.objects.filter(period.holds("created"))
    return Earnings(
        period,
        outcomes.tally(Outcome.objects.filter(period.holds("started"))),
        spent if spent or costs.tariff() != costs.Tariff() else None,
        by_channel(period) if reader.has_perm("orders.view_document") else None,
        outcomes.gaps(asked, questions) if inbox.may_read(reader) else None,
    )


def by_channel(period: Period) -> list[Sales]:
    """The channels that had an invoice or a credit note, the largest first."""
    earlier = Document.objects.filter(order=OuterRef("order"), pk__lt=OuterRef("pk"))
    channels = Document.objects.filter(period.holds("created")).values_list("order__channel")
    sums = channels.annotate(
        firsts=Count("pk", filter=Q(~Exists(earlier))), earned=Sum(F("total") - F("tax"))
    )
    cards = DocumentLine.objects.filter(period.holds("document__created"), gift_card=True)
    owed = dict(cards.order_by().values_list("document__order__channel").annotate(Sum("total")))
    rows = (
        Sales(name or UNKNOWN, firsts, net - owed.get(name, 0))
        for name, firsts, net in sums.order_by()
    )
    return sorted(rows, key=lambda each: -each.net)
