"""Plain-text email that is sent only if its cause commits, and is retried until it is answered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Model
from django.template import Context, Engine
from django.utils.encoding import force_str

from shop.core.models import Shop
from shop.core.rates import RateLimit
from shop.jobs import services as jobs

#: What an erased person's address ends in.
NOWHERE = "@erased.invalid"
FROM_ONE_NETWORK = RateLimit("unproven-mail-by-network", 60)
_NEVER_SENT = tuple(f"django.core.mail.backends.{name}." for name in ("console", "dummy", "locmem"))
#: The 5xx replies that ask the shop to sign in. They say nothing about the message.
_SIGN_IN_FIRST = (530, 534, 535, 538)


def send(
    to: str, subject: str, body: str, *, about: Model | None = None, templates: Sequence[str] = ()
) -> None:
    """Mail that a stranger can cause must ask `allows` first.

    `templates` are names in `emails/`, such as "top_up". The first that exists is used, or "base".
    They are given the row that the email is `about` under its model's name, such as `order`.
    """
    if not to.endswith(NOWHERE):
        row = (about._meta.label_lower, about.pk) if about else ()
        jobs.schedule(deliver, [to], subject, body, row, templates)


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


def absolute(path: str) -> str:
    """The full address of a page, from the settings: a request's Host header can be forged."""
    return f"{settings.SHOP_URL}{path}"


def deliver(
    to: list[str], subject: str, body: str, about: Sequence[Any] = (), templates: Sequence[str] = ()
) -> None:
    """Templates are filled in only now, so that a faulty one holds up its email and no sale."""
    shop = Shop.current()
    context = {
        "shop": shop,
        "shop_url": settings.SHOP_URL,
        "subject": subject,
        "body": body.strip(),
    }
    if about:
        label, pk = about
        rows = apps.get_model(label)._default_manager
        context[rows.model._meta.model_name] = rows.filter(pk=pk).first()
    with giving_up_if_refused():
        EmailMessage(
            subject=" ".join(_render(templates, "subject", context).split()),
            body=_render(templates, "message", context).strip() + "\n",
            to=to,
            reply_to=[shop.email] if shop.email else None,
        ).send()


def _render(templates: Sequence[str], part: str, context: dict[str, Any]) -> str:
    names = [f"emails/{name}_{part}.txt" for name in (*templates, "base")]
    return Engine.get_default().select_template(names).render(Context(context, autoescape=False))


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
