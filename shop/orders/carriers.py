"""The page on which a well-known carrier shows a parcel."""

import re
from urllib.parse import quote

from shop.core.sheets import squash

#: By the names that people and label tools give them. A service may follow: "UPS Ground".
_PAGES = {
    "USPS, US Postal Service, United States Postal Service, Stamps.com, Endicia": (
        "https://tools.usps.com/go/TrackConfirmAction?tLabels={}"
    ),
    "UPS, United Parcel Service": "https://www.ups.com/track?tracknum={}",
    "FedEx, Federal Express": "https://www.fedex.com/fedextrack/?trknbr={}",
    "DHL": "https://www.dhl.com/global-en/home/tracking.html?tracking-id={}",
    "Canada Post, Postes Canada": (
        "https://www.canadapost-postescanada.ca/track-reperage/en#/search?searchFor={}"
    ),
    "Royal Mail": "https://www.royalmail.com/track-your-item#/tracking-results/{}",
    "Evri, Hermes UK, Hermes GB": "https://www.evri.com/track/parcel/{}/details",
    "DPD UK, DPD GB": "https://track.dpd.co.uk/parcels/{}",
    "DPD": "https://tracking.dpd.de/status/en_US/parcel/{}",
    "GLS": "https://gls-group.eu/track/{}",
    "La Poste, Colissimo": "https://www.laposte.fr/outils/suivre-vos-envois?code={}",
    "Correos, Correos de España": (
        "https://www.correos.es/es/es/herramientas/localizador/envios/detalle?tracking-number={}"
    ),
    "SEUR": "https://www.seur.com/livetracking/?segOnlineIdentificador={}",
    "Australia Post, AusPost": "https://auspost.com.au/mypost/track/#/details/{}",
    # Other firms, whose names only start alike.
    "Correos Express, Correos de, Correos Chile, Correos CL, Correos MX, GLS US, GLS CA": "",
}
_BY_NAME = {squash(name): page for names, page in _PAGES.items() for name in names.split(",")}
#: Numbers that are one carrier's alone.
_NUMBERS = {"UPS": r"1Z[0-9A-Z]{16}", "USPS": r"9[3-5][0-9]{20}|[A-Z]{2}[0-9]{9}US"}


def link(carrier: str, number: str, country: str = "") -> str:
    """Empty if the carrier is not known. `country` tells apart namesakes, such as DPD's."""
    words = re.findall(r"[^\W_]+", carrier)
    names = [squash("".join(words[:end])) for end in range(len(words), 0, -1)]
    spellings = (each for name in names for each in (name + country.lower(), name))
    page = next((_BY_NAME[each] for each in spellings if each in _BY_NAME), "")
    return number and page.format(quote("".join(number.split()), safe=""))


def by_number(number: str) -> str:
    """The carrier's name, if the number leaves no doubt."""
    plain = "".join(number.split()).upper()
    return next((name for name, form in _NUMBERS.items() if re.fullmatch(form, plain)), "")
