"""Telling the owner, once, that a cap or an allowance is near or spent, or that the model fails."""

from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.urls import NoReverseMatch, reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.budgets import costs
from chat.conf import config
from chat.core import mail
from chat.models import Alert

Kind = Alert.Kind

NEARLY = 0.8
#: A model that comes and goes is reported no more often than this, for each kind of fault.
QUIET = timedelta(days=1)
KEPT = timedelta(days=62)
#: The daily allowances that many people share, by scope.
ALLOWANCES = {
    "site": gettext_lazy("all visitors"),
    "all guests": gettext_lazy("guests"),
    "all newcomers": gettext_lazy("new accounts"),
}


def cap_reached(kind: Alert.Kind, day: date, cap: int) -> None:
    """Once for a month and a cap, so that raising the cap arms the alerts again."""
    _raise(_cap_key(kind, day, cap), kind, str(cap))


def allowance_reached(kind: Alert.Kind, day: date, scope: str) -> None:
    _raise(_allowance_key(kind, day, scope), kind, scope)


def model_failed(fault: str, problem: str) -> None:
    _raise(fault, Kind.MODEL, problem)


def model_answered() -> None:
    Alert.objects.filter(kind=Kind.MODEL, is_open=True).update(is_open=False)


def current() -> list[Alert]:
    """What still holds, for a dashboard."""
    found = list(Alert.objects.filter(kind=Kind.MODEL, is_open=True).order_by("-raised"))
    if (cap := costs.tariff().cap) is not None:
        keys = [_cap_key(kind, costs.today(), cap) for kind in (Kind.SPENT, Kind.NEARLY)]
        found += sorted(Alert.objects.filter(key__in=keys), key=lambda a: keys.index(a.key))[:1]
    kinds, today = (Kind.LOW, Kind.USED_UP), timezone.now().date()
    keys = [_allowance_key(kind, today, scope) for kind in kinds for scope in ALLOWANCES]
    daily = sorted(Alert.objects.filter(key__in=keys), key=lambda a: keys.index(a.key))
    return [*found, *{alert.detail: alert for alert in daily}.values()]


def wording(alert: Alert) -> tuple[str, str]:
    """A heading, and what it means for the owner."""
    if alert.kind == Kind.MODEL:
        advice = _("While no model answers, the chat goes on in guided mode.")
        return _("The clerk's model is failing"), f"{alert.detail} {advice}"
    if alert.kind in (Kind.LOW, Kind.USED_UP):
        return _allowance_wording(alert)
    names = {"cap": costs.display(int(alert.detail))}
    if alert.kind == Kind.NEARLY:
        advice = _("The cap is %(cap)s. Once it is spent, the chat goes on in guided mode.")
        return _("The clerk has used 80 percent of its monthly cap"), advice % names
    advice = _(
        "The cap of %(cap)s has no room for another model request. The chat goes on in guided "
        "mode until next month, or until you raise the cap."
    )
    return _("The clerk's monthly cap is spent"), advice % names


def _allowance_wording(alert: Alert) -> tuple[str, str]:
    if alert.kind == Kind.LOW:
        heading = _("Today's model allowance for %s is running low")
        effect = _("Those who have used the most go on in guided mode first.")
    else:
        heading = _("Today's model allowance for %s is used up")
        effect = _("Their chats go on in guided mode until midnight UTC.")
    advice = _("To allow more, raise SITE_TOKENS_PER_DAY in the clerk's limits.")
    return heading % ALLOWANCES[alert.detail], f"{effect} {advice}"


def link(alert: Alert) -> str:
    try:
        if alert.kind == Kind.MODEL:
            return reverse("admin:chat_trace_changelist") + "?show=failed"
        if alert.kind in (Kind.LOW, Kind.USED_UP):
            return reverse("admin:chat_spend_changelist")
        return reverse("admin:chat_clerk_changelist")
    except NoReverseMatch:
        return ""


def tidy() -> None:
    """Forget old alerts, and send the emails that could not be sent before."""
    Alert.objects.filter(raised__lt=timezone.now() - KEPT).delete()
    for alert in current():
        if alert.emailed is None:
            _email(alert)


def _cap_key(kind: str, day: date, cap: int) -> str:
    return f"{kind} {day:%Y-%m} {cap}"


def _allowance_key(kind: str, day: date, scope: str) -> str:
    return f"{kind} {day} {scope}"


def _raise(key: str, kind: Alert.Kind, detail: str) -> None:
    fields = {"kind": kind, "detail": detail}
    alert, is_new = Alert.objects.get_or_create(key=key, defaults=fields)
    if not alert.is_open:
        closed = Alert.objects.filter(key=key, is_open=False)
        is_new = bool(closed.update(is_open=True, detail=detail, raised=timezone.now()))
        alert.detail = detail
    if is_new:
        transaction.on_commit(lambda: _email(alert))


def _email(alert: Alert) -> None:
    row, now = Alert.objects.filter(key=alert.key), timezone.now()
    if not row.filter(Q(emailed=None) | Q(emailed__lt=now - QUIET)).update(emailed=now):
        return
    # The language in use is that of whichever visitor set the alert off.
    with translation.override(settings.LANGUAGE_CODE):
        subject, body = wording(alert)
        if config().site_url and (path := link(alert)):
            body += f"\n\n{config().site_url.rstrip('/')}{path}"
    owners = config().owner_emails or mail.staff_who_may("chat.change_clerk")
    if not mail.send(owners, subject, body):
        row.update(emailed=None)
