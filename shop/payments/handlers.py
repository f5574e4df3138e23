from typing import Any

from django.dispatch import receiver

from shop.accounts.models import User
from shop.accounts.signals import claimed
from shop.payments import sources


@receiver(claimed)
def forget_cards(user: User, **_: Any) -> None:
    """Someone who mistyped their address at sign-up must not hand their card to its owner."""
    for method in sources.saved_methods(user):
        sources.remove_saved_method(user, method.pk)
