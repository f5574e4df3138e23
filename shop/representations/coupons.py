"""Coupons, as one shopper sees them."""

from typing import Any

from shop.accounts.models import User
from shop.coupons import naming, services
from shop.coupons.models import Claim, Coupon


def describe(coupons: list[Coupon], user: User | None) -> list[dict[str, Any]]:
    obstacles = services.obstacles(coupons, user)
    claims = Claim.objects.filter(user=user, coupon__in=coupons) if user else Claim.objects.none()
    claimed = set(claims.values_list("coupon", flat=True))
    names = naming.named_by(coupons)
    return [
        {
            "code": "" if each.is_automatic else each.code,
            "name": each.name or each.code,
            "summary": each.summary,
            "covers": naming.coverage(each, names),
            "ends": each.ends,
            "stackable": each.stackable,
            "claimed": each.pk in claimed,
        }
        | ({"problem": obstacles[each.code]} if each.code in obstacles else {})
        for each in coupons
    ]
