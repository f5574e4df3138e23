"""The product that a favourite, a review or a question is about."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.sales.models import Product


def with_id(pk: int) -> QuerySet[Product]:
    """To filter by an id from a request: a foreign key's own filter overflows on a huge one."""
    return Product.objects.filter(pk=pk)


def on_sale(pk: int) -> Product:
    if product := with_id(pk).filter(status=Product.Status.ACTIVE).first():
        return product
    raise NotFound(_("No such product is on sale. Search for it by name."))
