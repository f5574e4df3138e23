"""Whether the owner has said where the shop ships, and what tax it charges."""

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.pricing.models import ShippingMethod, TaxRate
from shop.pricing.tables import ShippingTable, TaxTable


def ships() -> bool:
    is_own = import_string(settings.SHOP_SHIPPING) is not ShippingTable
    return is_own or ShippingMethod.objects.exists()


def tax_is_decided() -> bool:
    is_own = import_string(settings.SHOP_TAX) is not TaxTable
    return is_own or TaxRate.objects.exists() or Shop.current().charges_no_tax


def require_tax_decided() -> None:
    """Tax that was not charged is still owed, by the seller. Play money owes none."""
    if not (settings.SHOP_DEMO or tax_is_decided()):
        raise ShopError(
            "shop_not_open",
            _("We are not taking orders just yet: the shop's owner has still to set up its tax."),
        )
