"""States and regions, however an address spells them."""

import gettext
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import i18naddress
import pycountry

from shop.accounts import postcodes

#: Words that people add to a region's name, or leave out: "Co. Cork", "Tokyo-to".
_TITLES = re.compile(
    r"^(co|county|(state|province|provincia|estado)( (of|de|di|do))?) "
    r"| (county|state|province|prefecture|to|fu|ken|shi|sheng)$|[都府県省市]$"
)
#: Names in daily use that neither list has.
_ALSO = {
    "CA": {"PEI": "PE", "PQ": "QC", "Newfoundland": "NL", "NWT": "NT"},
    "CN": {"Inner Mongolia": "NM", "Neimenggu Zizhiqu": "NM", "Tibet": "XZ"},
    "IN": {"New Delhi": "DL", "Orissa": "OD"},
    "MX": {"DF": "CMX", "Mexico City": "CMX", "Edomex": "MEX", "Coahuila": "COA"},
    "US": {"Washington DC": "DC"},
}


@dataclass(frozen=True)
class Region:
    """One that the post knows."""

    #: From ISO 3166-2, without the country's.
    code: str
    name: str
    #: As it goes on a parcel: "CA", but "Madrid".
    written: str
    #: How its postcodes start, as a regular expression. Empty if that is not known.
    starts: str

    def has(self, postcode: str) -> bool:
        return bool(self.starts and re.match(self.starts, postcodes.compact(postcode)))


def region_code(country: str, region: str) -> str | None:
    """ "CA" for "California", "ca", "C.A." or "US-CA". None for a region that is not known."""
    known = _spellings(country)
    return known.get(_plain(region)) or known.get(_plain(region, titles=False))


def find(country: str, region: str) -> Region | None:
    return listed(country).get(region_code(country, region) or "")


def by_postcode(country: str, postcode: str) -> Region | None:
    """None unless the postcode leaves no doubt."""
    code = postcodes.compact(postcode)
    found = [x for x in listed(country).values() if x.starts and re.match(x.starts, code)]
    return found[0] if len(found) == 1 else None


def around(country: str, code: str) -> list[str]:
    """A region's code, and then those of the larger ones that it lies in."""
    parent = _parents(country).get(code)
    return [code, *(around(country, parent) if parent else [])]


def name_of(country: str, code: str) -> str:
    region = listed(country).get(code) or pycountry.subdivisions.get(code=f"{country}-{code}")
    return region.name.partition(" [")[0] if region else code


def listed(country: str) -> dict[str, Region]:
    """Those that an address chooses from, by code, in the order of their names."""
    return _postal(country)[0]


@cache
def _parents(country: str) -> dict[str, str]:
    return {
        each.code.partition("-")[2]: each.parent_code.partition("-")[2]
        for each in pycountry.subdivisions.get(country_code=country) or ()
        if each.parent_code
    }


@cache
def _spellings(country: str) -> dict[str, str]:
    names = _iso_names(country) | _postal(country)[1]
    spellings = {_plain(name, titles=False): code for name, code in names.items()}
    spellings |= {_plain(name): code for name, code in names.items()}
    spellings.pop("", None)
    return spellings


def _iso_names(country: str) -> dict[str, str]:
    english = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, ["en"], fallback=True)
    names: dict[str, str] = {}
    for region in sorted(pycountry.subdivisions.get(country_code=country) or (), key=str):
        code = region.code.partition("-")[2]
        # Such as "Catalunya [Cataluña]".
        parts = re.findall(r"[^\[\]]+", region.name)
        names |= dict.fromkeys([english.gettext(region.name), *parts, region.name], code)
        names |= {region.code: code, code: code}
    return _ALSO.get(country, {}) | names


@cache
def _postal(country: str) -> tuple[dict[str, Region], dict[str, str]]:
    """The post's regions by code, and the code for each of their names in each language."""
    try:
        data = i18naddress.load_validation_data(country)
    except ValueError:
        return {}, {}
    iso = {_plain(name): code for name, code in _iso_names(country).items()}
    regions: dict[str, Region] = {}
    names: dict[str, str] = {}
    codes: dict[str, str] = {}
    # A row in a second language has "--" and the language at the end of its path.
    for path, row in sorted(data.items(), key=lambda pair: "--" in pair[0]):
        if path.count("/") != 1:
            continue
        key, spelt = row["key"], [row[each] for each in ("lname", "name", "key") if each in row]
        if "--" not in path:
            found = (iso.get(_plain(each)) for each in (row.get("isoid", ""), key, *spelt))
            code = codes[key] = next(filter(None, found), key)
            written = key if country in ("AU", "BR", "CA", "IT", "US") else spelt[0]
            regions[code] = Region(code, spelt[0], written, row.get("zip", ""))
        if key in codes:
            names |= dict.fromkeys([*spelt, row.get("isoid", "")], codes[key])
    return dict(sorted(regions.items(), key=lambda pair: _plain(pair[1].name))), names


def _plain(name: str, *, titles: bool = True) -> str:
    """Without case, accents, spaces or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", " and "))
    bare = "".join(each for each in letters if not unicodedata.combining(each))
    spaced = " ".join(re.findall(r"[^\W_]+", bare))
    return (spaced if titles else _TITLES.sub("", spaced)).replace(" ", "")
