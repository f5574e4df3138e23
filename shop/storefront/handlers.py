from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from shop.content.models import Policy
from shop.core.models import Shop
from shop.sales.models import Category
from shop.storefront import layout


@receiver([post_save, post_delete], sender=Shop)
@receiver([post_save, post_delete], sender=Category)
@receiver([post_save, post_delete], sender=Policy)
def forget_layout(**_: Any) -> None:
    transaction.on_commit(layout.forget)
