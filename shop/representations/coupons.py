"""Coupons, as one shopper sees them."""

from typing import Any

from shop.accounts.models import User
from shop.coupons import services
from shop.coupons.models import Claim, Coupon


def describe(coupons: list[Coupon], user: User | None) -> list[dict[str, Any]]:
    obstacles = services.obstacles(coupons, user)
    claims = Claim.objects.filter(user=user, coupon__in=coupons) if user else Claim.objects.none()
    claimed = set(claims.values_list("coupon", flat=True))
    return [
        {
            "code": each.code,
            "summary": each.summary,
            "ends": each.ends,
            "stackable": each.stackable,
            "claimed": each.pk in claimed,
        }
        | ({"problem": obstacles[each.code]} if each.code in obstacles else {})
        for each in coupons
    ]
