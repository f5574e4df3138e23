"""The owner's choices of type, shape and background, as the stylesheets' variables."""

from collections.abc import Mapping

from django.utils.http import urlencode

from shop.content.models import Look
from shop.core import theme

#: Only what devices have already, so that no font is fetched. Apple's come first, then Windows's.
_FONTS = {
    "serif": '"Iowan Old Style","Palatino Linotype",Georgia,"Times New Roman",serif',
    "sans": '-apple-system,BlinkMacSystemFont,"Segoe UI",Roboto,"Helvetica Neue",Arial,sans-serif',
    "geometric": '"Avenir Next",Futura,"Century Gothic",Montserrat,"URW Gothic",sans-serif',
    "humanist": 'Seravek,"Gill Sans",Candara,Calibri,Ubuntu,"Noto Sans",sans-serif',
    "condensed": '"Avenir Next Condensed","Arial Narrow",Bahnschrift,sans-serif-condensed,'
    '"Liberation Sans Narrow",sans-serif',
    "slab": 'Rockwell,"Sitka Small","Roboto Slab","DejaVu Serif",serif',
    "didone": 'Didot,"Bodoni MT","Noto Serif Display",Georgia,serif',
}
#: By field of `Look`, and by choice. No background is darker than `theme.TINT`.
_RULES: dict[str, dict[str, str]] = {
    "heading_font": {name: f"--serif:{fonts}" for name, fonts in _FONTS.items()},
    "text_font": {name: f"--sans:{fonts}" for name, fonts in _FONTS.items()},
    "headings": {
        "bold": "--heading-weight:700",
        "capitals": "--heading-weight:700;--heading-case:uppercase",
    },
    "corners": {
        "square": "--radius:0px;--radius-large:0px",
        "round": "--radius:14px;--radius-large:24px",
    },
    "background": {
        "white": "--paper:#fff;--soft:#f4f4f4;--line:#e2e2e2;--text:#161616;--muted:#626262",
        "cool": "--paper:#fbfcfe;--soft:#eff3f8;--line:#dce2ea;--text:#18202b;--muted:#586272",
    },
}


def url(colour: str, look: Look) -> str:
    """It holds every choice, so a browser may keep the file and still see a change at once."""
    usual = Look()
    own = {name: value for name in _RULES if (value := getattr(look, name)) != getattr(usual, name)}
    return f"/theme/{colour.removeprefix('#')}.css?{urlencode(own)}".rstrip("?")


def stylesheet(colour: str, chosen: Mapping[str, str]) -> str:
    rules = [x for name, known in _RULES.items() if (x := known.get(chosen.get(name, "")))]
    return theme.stylesheet(colour) + "".join(f":root{{{rule}}}" for rule in rules)
