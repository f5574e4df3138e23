"""Where VAT applies, after the European Commission's table "Territorial scope"."""

from shop.accounts.postcodes import compact
from shop.pricing.policies import Place

EU = {
    *("AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU"),
    *("IE", "IT", "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK"),
}
#: How the postcodes start that are in a country and outside its VAT area. Places with a country
#: code of their own, such as Greenland, never get another country's rates.
OUTSIDE = {
    "DE": ("27498", "78266"),  # Heligoland, Büsingen
    "ES": ("35", "38", "51", "52"),  # the Canary Islands, Ceuta, Melilla
    "FI": ("22",),  # Åland
    "FR": ("97", "984", "986", "987", "988"),  # overseas departments and territories
    "GB": ("GY", "JE"),  # the Channel Islands
    "GR": ("63086", "63087"),  # Mount Athos
    "IT": ("22061", "23041"),  # Campione d'Italia, Livigno
    "NO": ("8099", "917"),  # Jan Mayen, Svalbard
}
#: The regions that lie wholly in those places.
OUTSIDE_REGIONS = {"ES": ("CE", "CN", "GC", "ML", "TF"), "FI": ("01",), "GR": ("69",)}
#: VAT numbers that do not start with their country's code.
_ISSUERS = {"EL": "GR", "XI": "GB"}


def is_outside(country: str, postcode: str) -> bool:
    return compact(postcode).startswith(OUTSIDE.get(country, ()))


def member_state(place: Place) -> str:
    """The country whose VAT applies there under the EU's rules for goods. Empty if none does."""
    if place.country == "MC":
        return "FR"
    if place.country == "GB" and compact(place.postcode).startswith("BT"):  # Northern Ireland
        return "GB"
    is_in = place.country in EU and not is_outside(place.country, place.postcode)
    return place.country if is_in else ""


def vat_prefixes(besides: str) -> list[str]:
    return sorted(each for each in {*EU, *_ISSUERS} - {"GR"} if issuer(each) != besides)


def issuer(vat_number: str) -> str:
    return _ISSUERS.get(vat_number[:2], vat_number[:2])
