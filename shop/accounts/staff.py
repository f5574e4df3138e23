"""Notices for the people who run the shop."""

from shop.accounts.models import User
from shop.core.models import Shop
from shop.jobs import mail
from shop.jobs import services as jobs


def notify(subject: str, body: str) -> None:
    """Email the shop's own address or, where it has none, its superusers."""
    jobs.schedule(deliver, subject, body)


def deliver(subject: str, body: str) -> None:
    owners = User.objects.filter(is_superuser=True, is_active=True).values_list("email", flat=True)
    address = Shop.current().email
    mail.deliver([address] if address else list(owners), subject, body, templates=["staff"])
