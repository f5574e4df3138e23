"""Whether the owner has said where the shop ships, and what tax it charges."""

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_countries import countries

from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.pricing.models import ShippingMethod, ShippingZone, TaxRate
from shop.pricing.tables import ShippingTable, TaxTable


def ships() -> bool:
    is_own = import_string(settings.SHOP_SHIPPING) is not ShippingTable
    return is_own or ShippingMethod.objects.exists()


def tax_is_decided(shop: Shop) -> bool:
    is_own = import_string(settings.SHOP_TAX) is not TaxTable
    return is_own or shop.charges_no_tax or TaxRate.objects.exists()


def untaxed_countries() -> list[str]:
    """The codes of those that the shop ships to and has no rate for. Its own comes first."""
    shop = Shop.current()
    if shop.charges_no_tax or import_string(settings.SHOP_TAX) is not TaxTable:
        return []
    taxed = set(TaxRate.objects.order_by().values_list("country", flat=True).distinct())
    zones = [] if "" in taxed else ShippingZone.objects.exclude(methods=None)
    served = {str(each) for zone in zones for each in zone.countries or dict(countries)}
    return sorted(served - taxed, key=lambda code: (code != shop.country, code))


def require_tax_decided(shop: Shop) -> None:
    """Tax that was not charged is still owed, by the seller. Play money owes none."""
    if not (settings.SHOP_DEMO or tax_is_decided(shop)):
        raise ShopError(
            "shop_not_open",
            _("We are not taking orders just yet: the shop's owner has still to set up its tax."),
        )
