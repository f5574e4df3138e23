"""What search reads of a product."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from shop.sales import descriptions
from shop.sales.models import Category, Product
from shop.sales.search import languages, spelling, words

#: What is put before a term to say where it stands: in the name; in the brand, tags, categories,
#: options or SKUs; or in the description.
IN_NAME, IN_LABEL, IN_PROSE = "", "+", "~"
#: In characters: how much of a description is searched, and how much of a product is embedded.
MAX_DESCRIPTION, MAX_GIST = 5000, 400


def prominently(terms: Iterable[str]) -> set[str]:
    return {place + term for term in terms for place in (IN_NAME, IN_LABEL)}


def anywhere(terms: Iterable[str]) -> set[str]:
    return {place + term for term in terms for place in (IN_NAME, IN_LABEL, IN_PROSE)}


def category_key(slug: str) -> str:
    return words.key("category", slug)


def keys(kind: str, *texts: str) -> set[str]:
    """The keys of whole names: as they are written, and with no filler or endings."""
    language, forms = languages.current(), [words.split(words.fold(text)) for text in texts]
    filler = language.filler - language.denying
    forms += [[words.term(word) for word in form if word not in filler] for form in forms]
    return {words.key(kind, form) for form in forms if form}


@dataclass(frozen=True)
class Entry:
    terms: set[str]
    #: The texts whose vectors add up to its own, a line each: what it is, and that in full.
    gist: str
    #: All that is searched, folded.
    text: str


def of(
    product: Product, skus: Iterable[str], values: Iterable[str], categories: Iterable[Category]
) -> Entry:
    """From the SKUs and option values that can be bought, and categories with their ancestors."""
    kinds, language = [category.name for category in categories], languages.code()
    description = descriptions.plain(product.description)[:MAX_DESCRIPTION]
    name, prose, codes = words.fold(product.name), words.fold(description), {*map(words.fold, skus)}
    labels = set(map(words.fold, {product.brand, *product.tags.split(","), *kinds, *values}))
    terms = words.terms(name, pairs=True).union(
        *(_placed(IN_LABEL, label, language) for label in labels),
        *(_placed(IN_PROSE, word, language) for word in set(prose.split())),
        (IN_LABEL + term for term in map(words.joined, codes) if term),
        (IN_PROSE + term for term in words.terms(" ".join(codes), pairs=False)),
        keys("name", name) | keys("kind", *kinds),
        # A SKU that is one plain word must not outrank the names that have that word.
        (words.key("sku", words.split(sku)) for sku in codes if sku and not sku.isalpha()),
    )
    heading = [product.name, ", ".join(kinds), product.tags]
    lines = (heading, [*heading, product.brand, description])
    texts = (" ".join(". ".join(filter(None, line)).split())[:MAX_GIST] for line in lines)
    gist = "\n".join(dict.fromkeys(texts))
    return Entry(terms, gist, " ".join([name, *labels, prose]))


@lru_cache(maxsize=40_000)
def _placed(place: str, text: str, _language: str) -> tuple[str, ...]:
    """Most labels, and most words of a description, are on many products."""
    return tuple(place + term for term in words.terms(text, pairs=place == IN_LABEL))


def spellings(entries: Iterable[Entry]) -> set[str]:
    """Their words to which a typo may be corrected."""
    distinct = set(" ".join(entry.text for entry in entries).split())
    lengths = range(spelling.SHORTEST - 1, spelling.LONGEST + 1)
    return {
        word for word in words.split(" ".join(distinct)) if word.isalpha() and len(word) in lengths
    }
