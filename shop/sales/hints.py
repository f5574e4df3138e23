"""What to say when filters empty a list, so that nobody concludes that the shop has none."""

from collections.abc import Iterator, Sequence

from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext as _

from shop.core import money
from shop.sales import options
from shop.sales.models import Summary
from shop.sales.search.words import fold
from shop.sales.selection import Filters, Selection, Sort

#: A model reads every byte of the note.
MAX_OPTIONS = 5
MAX_VALUES = 20
MAX_LENGTH = 40


def blame_filters(empty: Selection) -> str:
    """Say what lies behind the filters of a request that found nothing. Empty if nothing does."""
    asked = empty.filters
    if asked.narrows_variants and (wide := empty.widened()).exists():
        return " ".join(_what_exists(wide, asked))
    anywhere = Selection(Filters(ids=asked.ids), empty.matches, empty.now)
    if asked.category and empty.matches and anywhere.exists():
        return _("This category has none, but others do. Search without a category.")
    return ""


def no_such_order(sort: Sort, first: int) -> str:
    """Or the newest product would pass for the best seller."""
    if sort == Sort.BEST_SELLING and Summary.objects.filter(pk=first, sold=0).exists():
        return _("It is too early to say which of these sell best.")
    if sort == Sort.RATING and Summary.objects.filter(pk=first, reviews=0).exists():
        return _("None of these has a review yet.")
    return ""


def no_such_size(size: str, offered: dict[str, list[str]]) -> str:
    sizes = [each for name in filter(options.names_size, offered) for each in offered[name]]
    none = _("We have none in size %s.") % size.upper()
    return f"{none} {_('They come in %s.') % _some(sizes)}" if sizes else none


def _what_exists(wide: Selection, asked: Filters) -> Iterator[str]:
    # Translators: %s is a list such as "in size M, for $20.00 or less, in stock".
    yield _("We have none %s.") % ", ".join(_spelt_out(asked))
    if any(asked.options.values()):
        found = wide.facets()
        wanted = set(map(fold, asked.options))
        names = sorted(found, key=lambda name: fold(name) not in wanted)
        if wanted <= set(map(fold, found)):
            names = names[: len(wanted)]
        listed = options.display((name, _some(found[name])) for name in names[:MAX_OPTIONS])
        yield _("They come in %s.") % listed if found else _("They have no options.")
    if asked.prices and (prices := wide.price_range()):
        low, high = map(money.display, prices)
        spread = _("They cost from %(low)s to %(high)s.") % {"low": low, "high": high}
        yield _("They cost %s.") % low if low == high else spread


def _spelt_out(asked: Filters) -> Iterator[str]:
    chosen = [(name, values) for name, values in asked.options.items() if values]
    for name, values in chosen[:MAX_OPTIONS]:
        yield _("in %s") % f"{truncatechars(name, MAX_LENGTH)}: {_some(values)}"
    if asked.size:
        yield _("in size %s") % asked.size.upper()
    low, high = asked.prices or (0, 0)
    if asked.min_price is not None:
        yield _("for %s or more") % money.display(low)
    if asked.max_price is not None:
        yield _("for %s or less") % money.display(max(high, 0))
    if asked.in_stock:
        yield _("in stock")
    if asked.on_sale:
        yield _("on sale")


def _some(values: Sequence[str]) -> str:
    shown = [truncatechars(value, MAX_LENGTH) for value in values[:MAX_VALUES]]
    return ", ".join(shown + ["…"] * (len(values) > MAX_VALUES))
