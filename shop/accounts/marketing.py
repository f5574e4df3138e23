"""Who has agreed to be sent news and offers. An address that never answered has not."""

from datetime import datetime

from django.core import signing
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import MarketingConsent, User
from shop.core.errors import NotFound
from shop.core.site_url import absolute_url

Source = MarketingConsent.Source

_signer = signing.Signer(salt="shop.unsubscribe", sep=".")


def accepts(email: str) -> bool:
    return subscribers().filter(email=email.strip().lower()).exists()


def record(email: str, given: bool, source: Source) -> None:
    """Keep a yes or a no. The same answer again leaves the first one's date, unless a file's."""
    address = email.strip().lower()
    answer = {"given": given, "source": source, "changed": timezone.now()}
    if not MarketingConsent.objects.get_or_create(email=address, defaults=answer)[1]:
        is_news = ~Q(given=given) | Q(source=Source.IMPORT)
        MarketingConsent.objects.filter(is_news, email=address).update(**answer)


def agree_at_checkout(user: User | None, email: str, ticked: datetime) -> None:
    """Anyone can type anyone's address, so a tick undoes no refusal but its own owner's, earlier
    one. A file's "no" is no refusal: it stands for those who were never asked."""
    address = email.strip().lower()
    refusals = MarketingConsent.objects.filter(email=address, given=False)
    if emails.is_proven(user, address):
        refusals = refusals.filter(changed__gt=ticked)
    if not refusals.exclude(source=Source.IMPORT).exists():
        record(address, True, Source.CHECKOUT)


def unsubscribe_link(email: str) -> str:
    """For an address that has answered. It never expires, and does not spell the address out."""
    answer = MarketingConsent.objects.get(email=email)
    return absolute_url(f"/unsubscribe/{_signer.sign(str(answer.pk))}/")


def headers(link: str) -> dict[str, str]:
    """They let a mail program offer its own button for an `unsubscribe_link`."""
    return {"List-Unsubscribe": f"<{link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}


def address_in(token: str) -> str:
    """Whom an `unsubscribe_link` was for. Empty if they have been erased since."""
    try:
        answer = MarketingConsent.objects.filter(pk=_signer.unsign(token)).first()
    except signing.BadSignature:
        raise NotFound(_("That link is damaged. Copy all of it from the email.")) from None
    return answer.email if answer else ""


def subscribers() -> QuerySet[MarketingConsent]:
    return MarketingConsent.objects.filter(given=True)


def follow(old: str, new: str) -> None:
    """A yes moves with an account's main address, unless the new one has an answer of its own."""
    if subscribers().filter(email=old).delete()[0]:
        answer = {"given": True, "source": Source.ACCOUNT}
        MarketingConsent.objects.get_or_create(email=new, defaults=answer)
