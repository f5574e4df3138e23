"""Email that is sent only if its cause commits, and is retried until it is answered."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core import serializers
from django.core.mail import EmailMultiAlternatives
from django.db.models import Model
from django.utils.encoding import force_str

from shop.core.rates import RateLimit
from shop.jobs import services as jobs
from shop.jobs.composing import compose

#: What an erased person's address ends in.
NOWHERE = "@erased.invalid"
FROM_ONE_NETWORK = RateLimit("unproven-mail-by-network", 60)
_NEVER_SENT = tuple(f"django.core.mail.backends.{name}." for name in ("console", "dummy", "locmem"))
#: The 5xx replies that ask the shop to sign in. They say nothing about the message.
_SIGN_IN_FIRST = (530, 534, 535, 538)


def send(
    to: str,
    subject: str,
    body: str = "",
    *,
    about: Model | None = None,
    templates: Sequence[str] = (),
    context: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
) -> None:
    """Mail that a stranger can cause must ask `allows` first.

    `templates` are names in `emails/`, such as "top_up". The first that exists is used, or "base".
    They are given `context`, which must be JSON, and the row that the email is `about`, as it is
    now, under its model's name, such as `order`.
    """
    if not to.endswith(NOWHERE):
        row = (about._meta.label_lower, about.pk) if about else ()
        frozen = serializers.serialize("json", [about]) if about else ""
        jobs.schedule(deliver, [to], subject, body, row, templates, context, headers, frozen)


def send_each(to: str, subject: str, template: str, contexts: Sequence[Mapping[str, Any]]) -> None:
    """Like `send`, with an email for each context."""
    if not to.endswith(NOWHERE):
        jobs.schedule_each(deliver, (([to], subject, "", (), [template], x) for x in contexts))


def is_set_up() -> bool:
    """Whether email leaves this machine. Without a mail server, it is printed in the terminal."""
    return not settings.EMAIL_DELIVERY.startswith(_NEVER_SENT)


def allows(to: str, kind: str, *, network: str = "", a_day: int = 5) -> bool:
    """Count an email that anyone can have sent to anyone, and say whether it may go.

    Each kind has its own allowance, so that a flood of one does not keep out another.
    """
    allowance = RateLimit(f"unproven-mail-{kind}", a_day, timedelta(days=1))
    return (not network or FROM_ONE_NETWORK.allows(network)) and allowance.allows(mailbox(to))


def mailbox(address: str) -> str:
    """One spelling for the addresses that reach one person, such as pat@ and Pat+2@."""
    name, _at, domain = address.strip().lower().rpartition("@")
    name = name.strip('"').partition("+")[0]
    if domain in ("gmail.com", "googlemail.com"):
        name, domain = name.replace(".", ""), "gmail.com"
    return f"{name}@{domain}"


def deliver(
    to: list[str],
    subject: str,
    body: str,
    about: Sequence[Any] = (),
    templates: Sequence[str] = (),
    context: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    frozen: str = "",
) -> None:
    """Templates are filled in only now, so that a faulty one holds up its email and no sale.

    `about` tells staff whose email it is, should it fail.
    """
    stored = serializers.deserialize("json", frozen or "[]", ignorenonexistent=True)
    rows = {str(each.object._meta.model_name): each.object for each in stored}
    with giving_up_if_refused():
        message(to, subject, body, templates, {**rows, **(context or {})}, headers).send()


def message(
    to: Sequence[str],
    subject: str,
    body: str,
    templates: Sequence[str],
    context: Mapping[str, Any],
    headers: Mapping[str, str] | None = None,
) -> EmailMultiAlternatives:
    words = {"subject": subject, "body": body.strip()}
    return compose(to, [f"emails/{name}" for name in templates], {**words, **context}, headers)


@contextmanager
def giving_up_if_refused() -> Iterator[None]:
    """A 5xx for the recipient or the message is final. The shop's own faults can be mended."""
    try:
        yield
    except (SMTPRecipientsRefused, SMTPDataError) as error:
        replies = (
            [(error.smtp_code, error.smtp_error)]
            if isinstance(error, SMTPDataError)
            else list(error.recipients.values())
        )
        if any(code < 500 or code in _SIGN_IN_FIRST for code, _words in replies):
            raise
        code, words = replies[0]
        raise jobs.GiveUp(f"{code} {force_str(words, errors='replace')}") from error
