"""The product that a favourite, a review or a question is about."""

from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.sales.models import Product


def on_sale(pk: int) -> Product:
    if product := Product.objects.filter(pk=pk, status=Product.Status.ACTIVE).first():
        return product
    raise NotFound(_("No such product is on sale. Search for it by name."))
