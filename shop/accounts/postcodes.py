"""Sets of postcodes as merchants write them: `10115`, `PA20...PA38` and `972*`."""

import re
import unicodedata
from dataclasses import dataclass
from math import inf

from django.utils.translation import gettext as _

_PATTERN = re.compile(r"([A-Z0-9]{1,12})(?:\.{2,3}([A-Z0-9]{1,12}))?|([A-Z0-9]{0,12})\*")


def words(postcode: str) -> list[str]:
    """Its parts, in capitals: ["SW1A", "1AA"]."""
    return re.findall(
        r"[^\s\-\u2010-\u2015\u2212]+", unicodedata.normalize("NFKC", postcode).upper()
    )


def compact(postcode: str) -> str:
    return "".join(words(postcode))


@dataclass(frozen=True)
class Pattern:
    """The postcodes from `low` to `high`, or all that start with `low` if it `is_prefix`."""

    low: str
    high: str
    is_prefix: bool = False

    def matches(self, postcode: str) -> bool:
        """The first part is enough, so that 90210 covers 90210-1234, and PA2 covers PA2 7AB."""
        parts = words(postcode)
        whole = "".join(parts)
        if self.is_prefix:
            return whole.startswith(self.low)
        return any(
            len(self.low) <= len(each) <= len(self.high)
            and _natural(self.low) <= _natural(each) <= _natural(self.high)
            for each in [whole, *parts[:1]]
        )

    @property
    def breadth(self) -> tuple[int, float]:
        """Of two patterns that match a postcode, the more specific has the lesser."""
        shared = next(
            (n for n, (a, b) in enumerate(zip(self.low, self.high, strict=False)) if a != b),
            len(self.low),
        )
        return -shared, inf if self.is_prefix else int(self.high, 36) - int(self.low, 36)


def patterns(text: str) -> list[Pattern]:
    """From a list separated by semicolons, commas or lines. A `ValueError` names a bad one."""
    return [_pattern(each.strip()) for each in re.split(r"[;,\r\n]", text) if each.strip()]


def _pattern(text: str) -> Pattern:
    if not (found := _PATTERN.fullmatch(compact(text))):
        advice = _("Write postcodes as 90210, 90001...90099 or 902*. “%s” is none of these.")
        raise ValueError(advice % text[:40])
    low, high, prefix = found.groups()
    if not low:
        return Pattern(prefix, prefix, is_prefix=True)
    high = high or low
    if len(low) > len(high) or _natural(low) > _natural(high):
        raise ValueError(_("Write the range “%s” from its lower end to its higher.") % text[:40])
    return Pattern(low, high)


def _natural(code: str) -> list[str]:
    """An order in which PA9 comes before PA10."""
    return [each.zfill(12) if n % 2 else each for n, each in enumerate(re.split("([0-9]+)", code))]
