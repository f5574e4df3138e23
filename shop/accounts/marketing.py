"""Who has agreed to be sent news and offers. An address that never answered has not."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from shop.accounts.models import MarketingConsent

Source = MarketingConsent.Source


def accepts(email: str) -> bool:
    return subscribers().filter(email=email.strip().lower()).exists()


def record(email: str, given: bool, source: Source) -> None:
    """Keep a yes or a no. The same answer again leaves the first one's date, unless a file's."""
    address = email.strip().lower()
    answer = {"given": given, "source": source, "changed": timezone.now()}
    if not MarketingConsent.objects.get_or_create(email=address, defaults=answer)[1]:
        is_news = ~Q(given=given) | Q(source=Source.IMPORT)
        MarketingConsent.objects.filter(is_news, email=address).update(**answer)


def subscribers() -> QuerySet[MarketingConsent]:
    return MarketingConsent.objects.filter(given=True)


def follow(old: str, new: str) -> None:
    """A yes moves with an account's main address, unless the new one has an answer of its own."""
    if subscribers().filter(email=old).delete()[0]:
        answer = {"given": True, "source": Source.ACCOUNT}
        MarketingConsent.objects.get_or_create(email=new, defaults=answer)
