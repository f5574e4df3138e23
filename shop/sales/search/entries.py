"""The terms under which a product is found, and what each is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

from shop.sales import descriptions, options
from shop.sales.models import Category
from shop.sales.search import questions, spelling, weights, words

NAME, KIND, LABEL, DESCRIPTION = 8, 5, 4, 1
#: No mention in a description alone is worth this much, and any other is worth more.
PROMINENT = weights.UNIT * LABEL
_EXACT = 4 * weights.UNIT * NAME
#: How much of a description is searched, in characters.
MAX_DESCRIPTION = 5000


def category_term(slug: str) -> str:
    return f"/{slug}"


@dataclass(frozen=True)
class Entry:
    """What search reads of a product."""

    name: str
    brand: str
    tags: str
    description: str
    #: With their ancestors.
    categories: Sequence[Category]
    choices: set[tuple[str, str]]
    skus: set[str]

    def read(self) -> tuple[dict[str, int], set[str]]:
        """Its terms with their weights, and its words as they are spelt."""
        prose = descriptions.plain(self.description)[:MAX_DESCRIPTION]
        labels = [
            self.brand,
            self.tags,
            ", ".join(category.name for category in self.categories),
            ", ".join(value for _name, value in self.choices),
        ]
        name = questions.parse(questions.scan(self.name))
        # A table lamp is a lamp, and so is whatever lies in "Desk lamps".
        kinds = {term for each in self.categories for term in _category_kinds(each.name)}
        kinds.update(*map(_kinds, name.things))
        found = weights.combine(
            [
                weights.weigh(self.name, NAME),
                {name.key: _EXACT},
                dict.fromkeys(kinds, weights.UNIT * KIND),
                dict.fromkeys(words.pairs(self.name), PROMINENT),
                *(weights.weigh(text, LABEL) for text in labels if text),
                {term: PROMINENT for sku in self.skus for term in words.terms(sku)},
                {_whole(sku): _EXACT for sku in self.skus if _is_code(sku)},
                weights.weigh(prose, DESCRIPTION, prose=True),
                {category_term(category.slug): 0 for category in self.categories},
                {options.key(name, value): 0 for name, value in self.choices},
            ]
        )
        spelt = {
            word
            for word in words.spellings(", ".join([self.name, *labels, prose]))
            if word.isalpha() and spelling.SHORTEST - 1 <= len(word) <= spelling.LONGEST
        }
        return found, spelt


def _kinds(thing: questions.Word) -> set[str]:
    terms = {words.term(thing.text)} if thing.script == "spaced" else thing.joined
    return set(map(questions.kind_term, terms))


def _category_kinds(name: str) -> set[str]:
    return set().union(*map(_kinds, questions.parse(questions.scan(name)).things))


def _whole(sku: str) -> str:
    return words.term("".join(words.spellings(sku)))


def _is_code(sku: str) -> bool:
    """A SKU that is one plain word must not outrank the names that have that word."""
    return not sku.isalpha() and bool(words.spellings(sku))
