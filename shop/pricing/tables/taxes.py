from decimal import Decimal

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.pricing.models import TaxRate
from shop.pricing.policies import Place, Sale, TaxRates
from shop.pricing.regions import region_code
from shop.sales.models import STANDARD_TAX_CLASS


class TaxTable:
    def rates(self, sale: Sale) -> TaxRates:
        """A class with no rate is not taxed."""
        rows, untaxed = _rows_for(sale.to), TaxRate(percent=Decimal(0))
        standard = rows.get(STANDARD_TAX_CLASS, untaxed)
        return TaxRates(
            items=[rows.get(item.tax_class, untaxed).percent for item in sale.items],
            shipping=(standard if standard.on_shipping else untaxed).percent,
        )


def _rows_for(place: Place) -> dict[str, TaxRate]:
    rates = TaxRate.objects.filter(country=place.country).order_by("region")
    code = region_code(place.country, place.region) if any(each.region for each in rates) else ""
    if code is None:
        raise Invalid(
            "unknown_region",
            _("Tax there depends on the state or region. Give its full name or its code."),
            field="address",
        )
    return {rate.tax_class: rate for rate in rates if rate.region in ("", code)}
