"""Keeping up with edits to discounts, and to what they name."""

from typing import Any

from django.core.cache import cache
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.coupons.models import Coupon
from shop.coupons.offers import SCOPES
from shop.coupons.services import ANY_AUTOMATIC
from shop.sales.models import Category, Product


@receiver(post_save, sender=Coupon)
def mention_at_once(**_kwargs: Any) -> None:
    cache.delete(ANY_AUTOMATIC)


@receiver(pre_delete, sender=Product)
@receiver(pre_delete, sender=Category)
def turn_off_widened(instance: Product | Category, **_kwargs: Any) -> None:
    """A coupon that names nothing covers everything, so a deletion must never widen one unseen."""
    scope = "products" if isinstance(instance, Product) else "categories"
    running = Coupon.objects.filter(is_active=True)
    for side in ("", "get_"):
        for coupon in running.filter(**{side + scope: instance}):
            # At once, since rows that are deleted together are all announced before any is gone.
            getattr(coupon, side + scope).remove(instance)
            if not any(getattr(coupon, side + each).exists() for each in SCOPES[:2]):
                _turn_off(coupon, instance)
    if isinstance(instance, Category):
        for coupon in running.filter(excluded_categories=instance):
            _turn_off(coupon, instance)


def _turn_off(coupon: Coupon, deleted: Product | Category) -> None:
    Coupon.objects.filter(pk=coupon.pk).update(is_active=False)
    staff.notify(
        _("Discount %s is turned off") % coupon,
        _("With %s deleted, it would cover more. Set what it covers, then turn it on again.")
        % deleted,
    )
