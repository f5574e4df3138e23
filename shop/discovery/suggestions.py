"""What to offer a shopper who is still typing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef

from shop.sales import browsing
from shop.sales.browsing import Filters, Listing, Outcome, Sort
from shop.sales.categories import Tree
from shop.sales.models import Category, Product, SearchEntry
from shop.sales.search import fulltext, labels, words
from shop.sales.search.entries import category_key
from shop.sales.search.fulltext import Having

#: In characters. One letter fits too much, unless it is a word, as in Chinese.
SHORTEST, LONGEST = 2, 100
PHRASES, CATEGORIES, PRODUCTS = 3, 2, 5
#: Products and words are drawn from this many, so that they cost the same in any catalogue.
SAMPLE = 200


@dataclass(frozen=True)
class Suggestions:
    #: What was typed, with its last word completed.
    phrases: list[str] = field(default_factory=list)
    categories: list[Category] = field(default_factory=list)
    products: list[Listing] = field(default_factory=list)


def suggest(text: str, tree: Tree) -> Suggestions:
    """Products whose names have words that start as typed or, failing that, a search's results."""
    typed = words.split(words.fold(text))
    if not typed or len(text) > LONGEST or len("".join(typed).encode()) < SHORTEST:
        return Suggestions()
    categories, named = _categories(typed, tree), _named(text, typed)
    names = [each.name for each in categories] + list(named.values())
    phrases = _completions(text, names)
    rows = browsing.listings(list(named)[: 2 * PRODUCTS]) or _searched([*phrases, text][0])
    rows.sort(key=lambda row: not row.in_stock)
    return Suggestions(phrases, categories, rows[:PRODUCTS])


def _categories(typed: list[str], tree: Tree) -> list[Category]:
    """Those with something on sale, the shortest names first."""
    fitting = [each for each in tree.all if _fits(typed, each.name)]
    fitting = sorted(fitting, key=lambda each: len(each.name))[: 5 * CATEGORIES]
    members = fulltext.ids(*(Having([[category_key(each.slug)]]) for each in fitting))
    return [each for each, ids in zip(fitting, members, strict=True) if ids][:CATEGORIES]


def _named(text: str, typed: list[str]) -> dict[int, str]:
    """Their brands and names, by id. Those that fit by name come first, then the best sellers."""
    if not (starts := labels.asked(text)):
        return {}
    [ids] = fulltext.ids(Having(starts))
    on_sale = Exists(SearchEntry.objects.filter(pk=OuterRef("pk")))
    found = Product.objects.filter(on_sale, pk__in=ids).order_by("-pk")[:SAMPLE]
    rows = sorted(
        found.values_list("pk", "name", "brand", "summary__sold"),
        key=lambda row: (not _fits(typed, row[1]), -row[3], len(row[1])),
    )
    return {pk: f"{brand} {name}" for pk, name, brand, _sold in rows}


def _searched(text: str) -> list[Listing]:
    """A search reads typos, tags and sentences. Its near matches need a note, so they stay out."""
    page = browsing.browse(Filters(q=text), Sort.BEST_SELLING, limit=PRODUCTS)
    return page.rows if page.outcome == Outcome.FOUND else []


def _completions(text: str, names: Iterable[str]) -> list[str]:
    """The commonest first, each spelt as the shop does."""
    *before, last = text.lower().split()
    start = words.fold(last)
    uses = Counter(word for name in names for word in words.COMPOUND.findall(name.lower()))
    longer: dict[str, str] = {}
    for word, _count in uses.most_common():
        if (folded := words.fold(word)).startswith(start) and folded != start:
            longer.setdefault(words.joined(folded), word)
    return [" ".join([*before, word]) for word in longer.values()][:PHRASES]


def _fits(typed: list[str], name: str) -> bool:
    own = words.split(words.fold(name))
    return all(any(word.startswith(start) for word in own) for start in typed)
