"""What holds for a sale whichever policy gives its rates: who is relieved of the tax."""

from dataclasses import replace

from shop.accounts.regions import region_code
from shop.core.models import Shop
from shop.pricing.models import TaxExemption, TaxRate
from shop.pricing.models.exemptions import compact_vat_number
from shop.pricing.policies import Place, Sale
from shop.pricing.tables.taxes import country_wide
from shop.pricing.tax import territories
from shop.pricing.tax.parts import Relief, Taxation


def relieved(sale: Sale, taxes: Taxation, shop: Shop) -> Taxation:
    if relief := _buyers_relief(sale, shop):
        return replace(taxes, relief=relief)
    if any(taxes.items) or taxes.shipping:
        return taxes
    to, home = sale.to, str(shop.country)
    if territories.is_outside(to.country, to.postcode):
        priced_for = to.country
    elif _is_export(sale, home):
        priced_for = home if shop.deducts_tax_from_exports else ""
    else:
        return taxes
    if priced_for and shop.includes_tax_in(to.country):
        taxes = Taxation(country_wide(priced_for, sale.items))
    return replace(taxes, relief=Relief.EXPORT)


def may_reverse_charge(shop: Shop) -> bool:
    """The invoice must show the seller's number too."""
    return str(shop.country) in territories.EU and bool(shop.tax_number)


def could_be_reverse_charged(to: Place, vat_number: str, shop: Shop) -> bool:
    """The goods go to another member state, and the buyer is registered in another."""
    home, number = str(shop.country), compact_vat_number(vat_number)
    is_abroad = territories.member_state(to) not in ("", home)
    return is_abroad and number[:2] in territories.vat_prefixes(home) and may_reverse_charge(shop)


def _buyers_relief(sale: Sale, shop: Shop) -> str:
    if sale.customer is None or not (held := TaxExemption.objects.filter(customer=sale.customer)):
        return ""
    number = compact_vat_number(sale.vat_number)
    is_accepted = any(each.vat_number == number for each in held)
    if is_accepted and could_be_reverse_charged(sale.to, number, shop):
        return Relief.REVERSE_CHARGE
    here = sale.to.country, region_code(sale.to.country, sale.to.region)
    places = {(str(each.country), each.region) for each in held if not each.vat_number}
    return Relief.EXEMPT if places & {("", ""), (sale.to.country, ""), here} else ""


def _is_export(sale: Sale, home: str) -> bool:
    """A sale to another member state is none, even where the shop has left out its rate."""
    if home in ("", sale.to.country):
        return False
    if home in territories.EU and territories.member_state(sale.to):
        return False
    return not TaxRate.objects.filter(country=sale.to.country).exists()
