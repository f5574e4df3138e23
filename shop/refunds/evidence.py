"""Photos on a return, which show staff what is wrong."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.core.errors import NotFound, ShopError
from shop.core.rates import RateLimit
from shop.orders import access
from shop.orders.models import Order
from shop.refunds.models import Return, ReturnPhoto

MOST = 8
#: Longer than a card payment can usually be disputed.
KEPT_FOR = timedelta(days=365)
UPLOADS = RateLimit("return-photos", 30)

#: Sent with `request` and `most`. A receiver returns the latest photos that the shopper has sent
#: along with it, such as in a chat, as `shop.core.pictures.photos.clean` gave them.
gathering = Signal()


def find(shopper: Shopper, pk: int) -> Return:
    if own := Return.objects.filter(pk=pk, order__in=access.within_reach(shopper)).first():
        return own
    raise NotFound(_("You have no such return. Check its id."))


def visible_to(shopper: Shopper) -> QuerySet[ReturnPhoto]:
    user = shopper.user
    if user and user.is_staff and user.has_perm("refunds.view_return"):
        return ReturnPhoto.objects.all()
    return ReturnPhoto.objects.filter(request__order__in=access.within_reach(shopper))


def sent_with(request: HttpRequest) -> list[bytes]:
    answers: list[Any] = gathering.send(ReturnPhoto, request=request, most=MOST)
    return [photo for _receiver, photos in answers for photo in photos]


@transaction.atomic
def attach(request: Return, photos: Sequence[bytes]) -> Return:
    """A photo that it has already is not added again."""
    _lock_open(request)
    had = set(request.photos.values_list("digest", flat=True))
    new = {digest: photo for photo in photos if (digest := _digest(photo)) not in had}
    if len(had) + len(new) > MOST:
        raise ShopError("too_many_photos", _("A return can have up to %d photos.") % MOST)
    ReturnPhoto.objects.bulk_create(
        ReturnPhoto(request=request, digest=digest, content=photo) for digest, photo in new.items()
    )
    return request


def attach_to_new(order: Order, since: datetime, photos: Sequence[bytes]) -> None:
    """Give a return that was just asked for those of the photos that no earlier one has."""
    if photos and (new := order.returns.filter(created__gte=since, status__in=Return.OPEN).first()):
        earlier = ReturnPhoto.objects.filter(request__order__email=order.email)
        used = set(earlier.values_list("digest", flat=True))
        attach(new, [photo for photo in photos if _digest(photo) not in used])


@transaction.atomic
def remove(request: Return, pk: int) -> None:
    _lock_open(request)
    request.photos.filter(pk=pk).delete()


def forget_old() -> None:
    old = ReturnPhoto.objects.filter(created__lt=timezone.now() - KEPT_FOR)
    old.exclude(request__status__in=Return.OPEN).delete()


def _lock_open(request: Return) -> None:
    if not Return.objects.select_for_update().get(pk=request.pk).is_open:
        raise ShopError("return_closed", _("This return is closed, so its photos cannot change."))


def _digest(photo: bytes) -> str:
    return sha256(photo).hexdigest()
