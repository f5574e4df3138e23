"""Which of a product's pictures shows each of its variants."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from shop.sales.models import Picture, Variant
from shop.sales.search import words

#: "S" and "M" are letters in too many descriptions.
_SHORTEST_NAMED = 3


@dataclass(frozen=True)
class Gallery:
    #: One product's, in their order.
    pictures: Sequence[Picture]

    def of(self, variant: Variant) -> Picture | None:
        """Its own, or else the first whose description names most of its options' values."""
        if own := next((each for each in self.pictures if each.pk == variant.picture_id), None):
            return own
        spaced = (_spaced(value) for _name, value in variant.options)
        values = [value for value in spaced if len(value.strip()) >= _SHORTEST_NAMED]
        return max(
            self.pictures,
            key=lambda each: sum(value in self._described[each.pk] for value in values),
            default=None,
        )

    def url(self, variant: Variant) -> str:
        return picture.url if (picture := self.of(variant)) else ""

    @cached_property
    def _described(self) -> dict[int, str]:
        return {each.pk: _spaced(each.alt) for each in self.pictures}


def urls(variants: Collection[Variant]) -> dict[int, str]:
    return {pk: each.url if each else "" for pk, each in pictures(variants).items()}


def pictures(variants: Collection[Variant]) -> dict[int, Picture | None]:
    """Each one's picture, by the variant's id, in one query."""
    found = defaultdict(list)
    for picture in Picture.objects.filter(product__in={each.product_id for each in variants}):
        found[picture.product_id].append(picture)
    return {each.pk: Gallery(found[each.product_id]).of(each) for each in variants}


def _spaced(text: str) -> str:
    """Whole words only: "tan" is not in "tartan"."""
    return f" {' '.join(words.split(words.fold(text)))} "
