"""What search reads of a product."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from shop.sales import descriptions
from shop.sales.models import Category, Product, Variant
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
    return {words.key(kind, form) for text in texts for form in _forms(text, languages.code())}


@lru_cache(maxsize=1000)
def _forms(text: str, _language: str) -> list[list[str]]:
    language = languages.current()
    written, filler = words.split(words.fold(text)), language.filler - language.denying
    return list(filter(None, [written, [words.term(x) for x in written if x not in filler]]))


@lru_cache(maxsize=10_000)
def _label_terms(label: str, _language: str) -> set[str]:
    """Most labels are on many products."""
    return words.terms(label, pairs=True)


@dataclass(frozen=True)
class Entry:
    product: Product
    #: Those that can be bought.
    variants: Sequence[Variant]
    #: With their ancestors.
    categories: Sequence[Category]

    def terms(self) -> set[str]:
        name, labels, prose = self._folded
        skus = {words.fold(variant.sku) for variant in self.variants} - {""}
        labelled = set[str]().union(*(_label_terms(label, languages.code()) for label in labels))
        return {
            *(IN_NAME + term for term in words.terms(name, pairs=True)),
            *(IN_LABEL + term for term in labelled.union(map(words.joined, skus)) if term),
            *(IN_PROSE + term for term in words.terms(" ".join([prose, *skus]), pairs=False)),
            *keys("name", name),
            *keys("kind", *(category.name for category in self.categories)),
            # A SKU that is one plain word must not outrank the names that have that word.
            *(words.key("sku", words.split(sku)) for sku in skus if not sku.isalpha()),
        }

    def name_length(self) -> int:
        return len(words.split(self._folded[0]))

    def spellings(self) -> set[str]:
        name, labels, prose = self._folded
        return {
            word
            for word in words.split(" ".join([name, *labels, prose]))
            if word.isalpha() and spelling.SHORTEST - 1 <= len(word) <= spelling.LONGEST
        }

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
            *(value for variant in self.variants for _name, value in variant.options),
        }
        name, prose = map(words.fold, (self.product.name, self._description))
        return name, set(map(words.fold, labels)), prose
