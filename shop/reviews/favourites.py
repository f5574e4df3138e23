"""Products that a customer keeps for later."""

from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.reviews import products
from shop.reviews.models import Favourite
from shop.sales.browsing import Filters, Page, Sort, browse

MAX_FAVOURITES = 500


def add(user: User, product_id: int) -> None:
    product = products.on_sale(product_id)
    if Favourite.objects.filter(user=user).exclude(product=product).count() >= MAX_FAVOURITES:
        raise ShopError("too_many_favourites", _("Your favourites are full. Remove one first."))
    Favourite.objects.get_or_create(user=user, product=product)


def remove(user: User, product_id: int) -> None:
    Favourite.objects.filter(user=user, product__in=products.with_id(product_id)).delete()


def has(user: User | None, product_id: int) -> bool:
    return bool(user) and Favourite.objects.filter(user=user, product=product_id).exists()


def listed(user: User, offset: int = 0, limit: int = 20) -> Page:
    """Those that are still on sale, by name."""
    ids = list(Favourite.objects.filter(user=user).values_list("product", flat=True))
    return browse(Filters(ids=ids), Sort.NAME, offset, limit) if ids else Page([], False, "")
