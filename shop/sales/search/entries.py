"""What search reads of a product."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat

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


@lru_cache(maxsize=10_000)
def category_key(slug: str) -> str:
    return words.key("category", slug)


def keys(kind: str, *texts: str) -> set[str]:
    """The keys of whole names: as they are written, and with no filler or endings."""
    language = languages.code()
    return {key for text in texts for key in _keys(kind, text, language)}


@lru_cache(maxsize=1000)
def _keys(kind: str, text: str, _language: str) -> list[str]:
    language = languages.current()
    written, filler = words.split(words.fold(text)), language.filler - language.denying
    forms = written, [words.term(word) for word in written if word not in filler]
    return [words.key(kind, form) for form in forms if form]


@lru_cache(maxsize=10_000)
def _label_terms(label: str, _language: str) -> set[str]:
    """Most labels are on many products."""
    return words.terms(label, pairs=True)


@lru_cache(maxsize=30_000)
def _prose_terms(word: str, _language: str) -> tuple[str, ...]:
    return tuple(IN_PROSE + term for term in words.terms(word, pairs=False))


@dataclass(frozen=True)
class Entry:
    product: Product
    #: Of the variants that can be bought.
    skus: Collection[str]
    option_values: Collection[str]
    #: With their ancestors.
    categories: Sequence[Category]

    def terms(self) -> set[str]:
        name, labels, prose = self._folded
        skus = {words.fold(sku) for sku in self.skus} - {""}
        language = languages.code()
        labelled = set[str]().union(*(_label_terms(label, language) for label in labels))
        return {
            *(IN_NAME + term for term in words.terms(name, pairs=True)),
            *(IN_LABEL + term for term in labelled.union(map(words.joined, skus)) if term),
            *chain.from_iterable(map(_prose_terms, set(prose.split()), repeat(language))),
            *(IN_PROSE + term for term in words.terms(" ".join(skus), pairs=False)),
            *keys("name", name),
            *keys("kind", *(category.name for category in self.categories)),
            # A SKU that is one plain word must not outrank the names that have that word.
            *(words.key("sku", words.split(sku)) for sku in skus if not sku.isalpha()),
        }

    def name_length(self) -> int:
        return len(words.split(self._folded[0]))

    def texts(self) -> list[str]:
        """Folded."""
        name, labels, prose = self._folded
        return [name, *labels, prose]

    def gist(self) -> str:
        """The texts whose vectors add up to its own, a line each: what it is, and that in full."""
        product, kinds = self.product, ", ".join(each.name for each in self.categories)
        heading = [product.name, kinds, product.tags]
        lines = (heading, [*heading, product.brand, self._description])
        texts = (" ".join(". ".join(filter(None, line)).split())[:MAX_GIST] for line in lines)
        return "\n".join(dict.fromkeys(texts))

    @cached_property
    def _description(self) -> str:
        return descriptions.plain(self.product.description)[:MAX_DESCRIPTION]

    @cached_property
    def _folded(self) -> tuple[str, set[str], str]:
        labels = {
            self.product.brand,
            *self.product.tags.split(","),
            *(category.name for category in self.categories),
            *self.option_values,
        }
        name, prose = map(words.fold, (self.product.name, self._description))
        return name, set(map(words.fold, labels)), prose


def spellings(entries: Iterable[Entry]) -> set[str]:
    """Their words to which a typo may be corrected."""
    distinct = set(" ".join(text for entry in entries for text in entry.texts()).split())
    return {
        word
        for word in words.split(" ".join(distinct))
        if word.isalpha() and spelling.SHORTEST - 1 <= len(word) <= spelling.LONGEST
    }
