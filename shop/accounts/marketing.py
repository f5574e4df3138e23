"""Who has agreed to be sent news and offers. An address that never answered has not."""

from django.db.models import QuerySet
from django.utils import timezone

from shop.accounts.models import MarketingConsent

Source = MarketingConsent.Source


def accepts(email: str) -> bool:
    return subscribers().filter(email=email.strip().lower()).exists()


def record(email: str, given: bool, source: Source) -> None:
    """Keep a yes or a no. The same answer again leaves the first one's date and source."""
    address = email.strip().lower()
    answer = {"given": given, "source": source, "changed": timezone.now()}
    if not MarketingConsent.objects.get_or_create(email=address, defaults=answer)[1]:
        MarketingConsent.objects.filter(email=address).exclude(given=given).update(**answer)


def subscribers() -> QuerySet[MarketingConsent]:
    return MarketingConsent.objects.filter(given=True)
