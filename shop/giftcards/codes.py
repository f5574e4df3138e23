"""A gift card's code, such as 7KQ4-2MXA-9TDH-4WCE-6RNP: 87 random bits, of which 17 are shown."""

import re
import secrets
import unicodedata
from hashlib import sha256

#: Each group starts with one of these, which tells a code from words wherever it must be hidden.
_LEADING = "23456789"
_OTHERS = "0123456789ACDEFGHJKMNPQRTVWXY"
_LOOK_ALIKES = str.maketrans("OILZSBU", "011258V")
GROUP, GROUPS = 4, 5
_TIDY = re.compile(rf"([{_LEADING}][{_OTHERS}]{{3}}){{{GROUPS}}}")
#: Finds one in a text, and captures its ending. Digits alone are more likely a parcel's number.
IN_TEXT = (
    r"(?i)(?<![a-z0-9])(?<![a-z0-9]{4}-)(?!(?:\d{4}[\s–-]{0,3}){5})"
    r"(?:[2-9][a-z0-9]{3}[\s–-]{0,3}){4}([2-9][a-z0-9]{3})(?!-?[a-z0-9])"
)


def new_ending() -> str:
    """The last group, by which a card is known. It stays when the card gets another code."""
    while (group := _group()).isdigit():
        pass
    return group


def new(ending: str) -> str:
    return "-".join([*(_group() for _ in range(GROUPS - 1)), ending])


def tidy(typed: str) -> str:
    plain = unicodedata.normalize("NFKC", typed).upper()
    return "".join(filter(str.isalnum, plain)).translate(_LOOK_ALIKES)


def could_be(typed: str) -> bool:
    return bool(_TIDY.fullmatch(tidy(typed)))


def digest(typed: str) -> str:
    """With no key, so that it outlives SECRET_KEY. There are too many codes to try them all."""
    return sha256(tidy(typed).encode()).hexdigest()


def _group() -> str:
    return secrets.choice(_LEADING) + "".join(secrets.choice(_OTHERS) for _ in range(GROUP - 1))
