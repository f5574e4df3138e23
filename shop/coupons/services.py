"""Who may use a coupon, and when. What it is worth is for `shop.pricing`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.core.errors import NotFound, ShopError
from shop.core.rates import RateLimit
from shop.coupons.models import Claim, Coupon, Use, tidy_code

WRONG_CODES = RateLimit("wrong-coupon-codes", 30)
ANY_AUTOMATIC = "coupons:any-automatic"
#: Asks for the numbers of the orders that are not paid yet. A receiver returns a queryset.
listing_unpaid = Signal()


def find(shopper: Shopper, code: str) -> Coupon:
    WRONG_CODES.check(shopper.origin)
    by_code = Coupon.objects.filter(is_active=True, is_automatic=False)
    if coupon := by_code.filter(code=tidy_code(code)).first():
        return coupon
    WRONG_CODES.count(shopper.origin)
    raise NotFound(unknown(tidy_code(code)), field="code")


def unknown(code: str) -> str:
    return _("There is no discount %s. Check the code.") % code


def automatic() -> QuerySet[Coupon]:
    """The automatic discounts that are running, though they may be used up."""
    return Coupon.objects.filter(_in_date(), is_automatic=True, is_active=True)


def any_automatic() -> bool:
    """For a page that only mentions them, and is spared a query by an answer a moment old."""
    on = Coupon.objects.filter(is_automatic=True, is_active=True).exclude(ends__lt=timezone.now())
    return bool(cache.get_or_set(ANY_AUTOMATIC, on.exists, 30))


def with_codes(
    codes: Collection[str], *, and_automatic: bool = False, lock: bool = False
) -> list[Coupon]:
    if not (codes or and_automatic):
        return []
    rows = Coupon.objects.filter(code__in=list(codes), is_active=True)
    rows = (rows | automatic() if and_automatic else rows).order_by("pk")
    return list(rows.select_for_update(no_key=True) if lock else rows)


def counted() -> QuerySet[Coupon]:
    """All of them, newest first, each with how often it is `used`. Only those shown are counted."""
    uses = Use.objects.filter(coupon=OuterRef("pk")).values("coupon").annotate(n=Count("pk"))
    return Coupon.objects.annotate(used=Coalesce(Subquery(uses.values("n")), 0)).order_by("-pk")


def within_reach(user: User | None) -> QuerySet[Coupon]:
    """The coupons that a shopper has claimed, and the public and automatic ones that run."""
    # Each kind by its own index, since a shop may have a one-use code for every subscriber.
    running = counted().filter(_in_date(), is_active=True)
    has_uses_left = Q(total_limit=None) | Q(total_limit__gt=F("used"))
    reach = Q(pk__in=running.filter(is_public=True, is_automatic=False).order_by().values("pk"))
    reach |= Q(pk__in=running.filter(has_uses_left, is_automatic=True).order_by().values("pk"))
    if user:
        reach |= Q(pk__in=Claim.objects.filter(user=user).values("coupon"))
    return Coupon.objects.filter(reach, is_active=True)


def obstacles(coupons: Sequence[Coupon], user: User | None, email: str = "") -> dict[str, str]:
    """For each of these codes that this buyer cannot use now, the reason.

    A buyer is known by account and by mailbox, so signing out, or up again, renews nothing.
    """
    limited = [each for each in coupons if (each.total_limit, each.customer_limit) != (None, None)]
    used = _uses(Use.objects.all(), limited, user, email)
    reasons = {each.code: _obstacle(each, *used.get(each.pk, (0, 0))) for each in coupons}
    if refused := [each for each in limited if reasons[each.code] and not each.is_automatic]:
        spent = Use.objects.all()
        answers: list[Any] = listing_unpaid.send(Use)
        for _receiver, unpaid in answers:
            spent = spent.exclude(order__in=unpaid)
        paid = _uses(spent, refused, user, email)
        for each in refused:
            lasting = _obstacle(each, *paid.get(each.pk, (0, 0)))
            reasons[each.code] = lasting or _held(is_own=used[each.pk][1] > 0)
    return {each.code: reasons[each.code] % each for each in coupons if reasons[each.code]}


def claim(user: User, code: str) -> Coupon:
    """Keep a coupon in an account. One that has not started yet can be claimed already."""
    coupon = find(Shopper(user), code)
    early = coupon.starts and coupon.starts > timezone.now()
    if not early and (reason := obstacles([coupon], user).get(coupon.code)):
        raise ShopError("coupon_refused", reason, field="code")
    Claim.objects.get_or_create(user=user, coupon=coupon)
    return coupon


def hold(coupons: Iterable[Coupon], order: int, user: User | None, email: str) -> None:
    """Count one use of each. The caller has locked them, and found no obstacle."""
    Use.objects.bulk_create(
        Use(coupon=each, order=order, user=user, email=email, mailbox=each.digest(email))
        for each in coupons
    )


def release(order: int) -> None:
    Use.objects.filter(order=order).delete()


def _in_date() -> Q:
    now = timezone.now()
    return (Q(starts=None) | Q(starts__lte=now)) & (Q(ends=None) | Q(ends__gt=now))


def _uses(
    uses: QuerySet[Use], coupons: list[Coupon], user: User | None, email: str
) -> dict[int, tuple[int, int]]:
    """By coupon, its uses in all and this buyer's."""
    if not coupons:
        return {}
    addresses = {user.email, *emails.verified(user)} if user else {email}
    mine = Q(mailbox__in=[each.digest(address) for each in coupons for address in addresses])
    if user:
        mine |= Q(user=user)
    counts = uses.filter(coupon__in=coupons).values("coupon")
    return {
        row["coupon"]: (row["total"], row["own"])
        for row in counts.annotate(total=Count("pk"), own=Count("pk", filter=mine))
    }


def _obstacle(coupon: Coupon, total: int, own: int) -> str:
    now = timezone.now()
    if coupon.starts and now < coupon.starts:
        return _("%s has not started yet.")
    if coupon.ends and now >= coupon.ends:
        return _("%s has expired.")
    if coupon.customer_limit is not None and own >= coupon.customer_limit:
        return _("You have already used %s.")
    if coupon.total_limit is not None and total >= coupon.total_limit:
        return _("%s has been used up.")
    return ""


def _held(*, is_own: bool) -> str:
    """Anyone can order under anyone's address, so its reader is told how to undo that."""
    if is_own:
        return _(
            "%s is on an order under your email that is not paid yet. Pay for it or cancel it, "
            "with the link that we emailed you."
        )
    return _("%s is on an order that is not paid yet. If it is yours, pay for it or cancel it.")
