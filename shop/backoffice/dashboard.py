"""The admin's first page: what needs doing, and how the shop is selling."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import formats
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chat.budgets import alerts, costs
from chat.models import Conversation, Day
from shop.accounts.models import User
from shop.backoffice import earnings, settings_page
from shop.backoffice.admin import list_url, may_see
from shop.core import money
from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.discovery import demand
from shop.jobs import services as jobs
from shop.orders import reports, search, vat_numbers
from shop.orders.models import Order
from shop.orders.reports import Period, Step
from shop.payments import disputes
from shop.payments.models import Payment, Refund, Status
from shop.payments.transfer import TransferGateway
from shop.pricing.tax.rules import may_reverse_charge
from shop.refunds.models import Return
from shop.reviews import questions

SHORT_LIST = 8


@dataclass(frozen=True)
class Chore:
    title: object
    count: int
    url: str


@dataclass(frozen=True)
class Bar:
    label: str
    value: str
    #: Percent of the chart's height, from its foot, as CSS writes numbers.
    foot: str
    height: str
    is_loss: bool


@dataclass(frozen=True)
class Chart:
    title: object
    total: str
    top: str
    bars: list[Bar]
    remark: str = ""


class PeriodForm(forms.Form):
    start = forms.DateField(label=_("From"), required=False)
    end = forms.DateField(label=_("To"), required=False)
    step = forms.ChoiceField(label=_("By"), required=False, choices=Step.choices)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        try:
            period = Period.of(given.get("start"), given.get("end"))
            step = Step(given.get("step") or period.natural_step)
            period.steps(step)
        except Invalid as fault:
            raise forms.ValidationError(fault.message) from None
        return {"period": period, "step": step}


def context(request: HttpRequest, given: dict[str, Any]) -> dict[str, Any]:
    """Each part shows only to those who may see the rows behind it."""
    form = PeriodForm(request.GET)
    usual: dict[str, Any] = {"period": Period.of(), "step": Step.DAY}
    chosen = form.cleaned_data if form.is_valid() else usual
    period, step = chosen["period"], chosen["step"]
    found: dict[str, Any] = given | chosen | {"chores": chores(request), "faults": form.errors}
    found |= settings_page.guide(request)
    if may_see(request, "orders.document"):
        found |= sales(period, step)
    if may_see(request, "chat.day"):
        assert isinstance(request.user, User)
        found |= clerk(period, step) | {"earnings": earnings.of(period, request.user, SHORT_LIST)}
    if may_see(request, "chat.clerk"):
        found["alerts"] = [(*alerts.wording(each), alerts.link(each)) for each in alerts.current()]
    if may_see(request, "sales.product"):
        found["low_stock"] = reports.low_stock()[:SHORT_LIST]
    if request.user.has_perm("discovery.view_missedsearch"):
        found["demand"] = demand.most_sought(period, SHORT_LIST)
    return found


def chores(request: HttpRequest) -> list[Chore]:
    by_hand = {"gateway": TransferGateway.name, "status": Status.PENDING}
    payments = Payment.objects.all()
    asked, approved, arrived = (Return.objects.filter(status=status) for status in Return.OPEN)
    waiting = Conversation.objects.filter(handler=Conversation.Handler.WAITING, for_staff=False)
    queues: list[tuple[object, QuerySet[Any], str]] = [
        (_("Orders to ship"), search.to_ship(Order.objects.all()), "waiting=ship"),
        (_("Returns to decide"), asked, "status__exact=requested"),
        (_("Returns on their way"), approved, "status__exact=approved"),
        (_("Returns to pay out"), arrived, "status__exact=arrived"),
        (_("Transfers awaited"), payments.filter(**by_hand), "waiting=transfers"),
        (_("Cash to come in"), search.awaiting_cash(Order.objects.all()), "waiting=cash"),
        (_("Refunds to send"), Refund.objects.filter(**by_hand), "waiting=transfers"),
        (_("Disputed payments"), disputes.undecided_among(payments), "waiting=disputes"),
        (_("Payments that cannot be read"), payments.filter(in_doubt=True), "waiting=doubt"),
        (_("Chats waiting"), waiting, "handler__exact=waiting"),
        (_("Questions to answer"), questions.unanswered(), "waiting=answer"),
        (_("Work that is failing"), jobs.failing(), ""),
    ]
    found = [
        Chore(title, rows.count(), f"{list_url(model)}?{query}")
        for title, rows, query in queues
        if may_see(request, model := rows.model._meta.label_lower)
    ]
    if request.user.has_perm("pricing.add_taxexemption") and may_reverse_charge(Shop.current()):
        count = len(vat_numbers.waiting())
        found.append(Chore(_("VAT numbers to check"), count, list_url("pricing.taxexemption")))
    return found


def sales(period: Period, step: Step) -> dict[str, Any]:
    rows = reports.revenue(period, step)
    labels = [label(row.start, step) for row in rows]
    overall = reports.overall(rows)
    refunded = chart(_("Refunded"), labels, [row.refunded for row in rows], money.display)
    if pending := overall.refunds_pending:
        remark = gettext("Not counted: %s of refunds that are pending.") % money.display(pending)
        refunded = replace(refunded, remark=remark)
    return {
        "overall": overall,
        "charts": [
            chart(_("Revenue, without tax"), labels, [row.net for row in rows], money.display),
            chart(_("Orders"), labels, [row.orders for row in rows], _count),
            refunded,
        ],
        "revenue": list(zip(labels, rows, strict=True)),
        "tax": [(label(row.start, step.for_tax), row) for row in reports.tax(period, step.for_tax)],
        "sellers": reports.best_sellers(period, SHORT_LIST),
        "fees": reports.fees(period) if settings.SHOP_FEES else [],
        "steps": Step.choices,
        "shortcuts": _shortcuts(),
    }


def chart(
    title: object, labels: Sequence[str], values: Sequence[int], show: Callable[[int], str]
) -> Chart:
    high, low = max(0, *values), min(0, *values)
    scale = 100 / (high - low or 1)
    bars = [
        Bar(
            name,
            show(value),
            foot=f"{(min(value, 0) - low) * scale:.2f}",
            height=f"{abs(value) * scale:.2f}",
            is_loss=value < 0,
        )
        for name, value in zip(labels, values, strict=True)
    ]
    return Chart(title, show(sum(values)), show(high), bars)


def label(start: date, step: Step) -> str:
    if step == Step.QUARTER:
        names = {"number": ceil(start.month / 3), "year": start.year}
        return gettext("Q%(number)s %(year)s") % names
    patterns = {Step.YEAR: "Y", Step.MONTH: "YEAR_MONTH_FORMAT"}
    return formats.date_format(start, patterns.get(step, "DATE_FORMAT"))


def clerk(period: Period, step: Step) -> dict[str, Any]:
    starts = period.steps(step)
    turns, tokens, cost = ([0] * len(starts) for _each in range(3))
    for day in Day.objects.filter(day__range=(period.start, period.end)):
        at = bisect_right(starts, day.day) - 1
        turns[at] += day.turns
        tokens[at] += day.input_tokens + day.output_tokens
        cost[at] += day.cost
    labels, tariff = [label(day, step) for day in starts], costs.tariff()
    spent = costs.month_of(costs.today()).cost
    return {
        "clerk_charts": [
            chart(_("The clerk's turns"), labels, turns, _count),
            chart(_("The clerk's tokens"), labels, tokens, _count),
            chart(_("The clerk's cost"), labels, cost, costs.display),
        ],
        "clerk_month": {
            "is_priced": tariff != costs.Tariff(),
            "spent": costs.display(spent),
            "cap": "" if tariff.cap is None else costs.display(tariff.cap),
            "percent": min(100, 100 * spent // tariff.cap) if tariff.cap else 100,
        },
    }


def _count(number: int) -> str:
    return formats.number_format(number, force_grouping=True)


def _shortcuts() -> list[tuple[object, Period]]:
    today = Period.of().end
    month_end = today.replace(day=1) - timedelta(days=1)
    return [
        (_("7 days"), Period(today - timedelta(days=6), today)),
        (_("30 days"), Period.of()),
        (_("Last month"), Period(month_end.replace(day=1), month_end)),
        (_("12 months"), Period((month_end - timedelta(days=320)).replace(day=1), today)),
    ]
