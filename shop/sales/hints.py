"""What to say when filters empty a list, so that nobody concludes that the shop has none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from shop.core import money
from shop.sales import options
from shop.sales.search.words import fold
from shop.sales.selection import Filters, Selection

#: A model reads every byte of the note.
MAX_OPTIONS = 5
MAX_VALUES = 20
MAX_LENGTH = 40


def blame_filters(readings: Sequence[Selection]) -> str:
    """Say what lies behind the filters of a request that found nothing. Empty if nothing does."""
    asked = readings[0].filters
    for reading in readings:
        if asked.narrows_variants and (wide := reading.widened()).exists():
            return " ".join(filter(None, [reading.match.note, *_what_exists(wide, asked)]))
        if asked.category:
            anywhere = replace(reading.widened(), filters=Filters(ids=asked.ids))
            if reading.match.needs and anywhere.exists():
                elsewhere = _("This category has none, but others do. Search without a category.")
                return f"{reading.match.note} {elsewhere}".strip()
    return ""


def _what_exists(wide: Selection, asked: Filters) -> Iterator[str]:
    filters = "; ".join(_spelt_out(asked))
    yield _("There are such products, but the filters (%s) leave none.") % filters
    if asked.choices:
        found = wide.facets().options
        wanted = set(map(fold, asked.options))
        names = sorted(found, key=lambda name: fold(name) not in wanted)
        if wanted <= set(map(fold, found)):
            names = names[: len(wanted)]
        listed = options.display((name, _some(found[name])) for name in names[:MAX_OPTIONS])
        yield _("They come in %s.") % listed if found else _("They have no options.")
    if asked.prices and (prices := wide.price_range()):
        low, high = map(money.display, prices)
        one_price = _("They cost %s.") % low
        spread = _("They cost from %(low)s to %(high)s.") % {"low": low, "high": high}
        yield one_price if low == high else spread


def _spelt_out(asked: Filters) -> Iterator[str]:
    chosen = [(name, values) for name, values in asked.options.items() if values]
    for name, values in chosen[:MAX_OPTIONS]:
        yield f"{Truncator(name).chars(MAX_LENGTH)}: {_some(values)}"
    low, high = asked.prices or (0, 0)
    if asked.min_price is not None:
        yield _("from %s") % money.display(low)
    if asked.max_price is not None:
        yield _("up to %s") % money.display(max(high, 0))
    if asked.in_stock:
        yield _("in stock")
    if asked.on_sale:
        yield _("on sale")


def _some(values: Sequence[str]) -> str:
    shown = [Truncator(value).chars(MAX_LENGTH) for value in values[:MAX_VALUES]]
    return ", ".join(shown + ["…"] * (len(values) > MAX_VALUES))
