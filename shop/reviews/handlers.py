"""Keeps a product's rating in step, however one of its reviews is saved or deleted."""

from typing import Any

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from shop.reviews import ratings
from shop.reviews.models import Review


@receiver([post_save, post_delete], sender=Review)
def rate_again(instance: Review, **_kwargs: Any) -> None:
    ratings.refresh([instance.product_id])
