"""Other products to offer beside one. All of them can be bought now."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from uuid import uuid4

from django.core.cache import cache
from django.db.models import Exists, OuterRef, Q

from shop.discovery.models import Companion
from shop.sales import browsing
from shop.sales.browsing import Listing
from shop.sales.models import Product, SearchEntry, Variant
from shop.sales.search import fulltext, ranking, vectors, words
from shop.sales.search.entries import category_key, prominently
from shop.sales.search.fulltext import Having

#: More than are shown, since some will be sold out.
NEIGHBOURS = 24
#: How long a product's neighbours are remembered. Their prices and stock never are.
KEPT_SECONDS = 300
#: How many of a product's words are compared, where it has no vector.
MAX_WORDS = 10
#: How many words a category is worth. A jacket is more like a jacket than like its maker's hats.
CATEGORY = 4


@dataclass(frozen=True)
class Related:
    bought_together: list[Listing]
    #: Without those that are bought together with it.
    similar: list[Listing]


def similar(product_id: int, limit: int) -> list[Listing]:
    """The most alike first."""
    return _offer([], _neighbours(product_id), limit).similar


def bought_together(product_id: int, limit: int) -> list[Listing]:
    """Those with most buyers first."""
    return _offer(_companions(product_id), [], limit).bought_together


def both(product_id: int, limit: int) -> Related:
    return _offer(_companions(product_id), _neighbours(product_id), limit)


def _offer(companions: list[int], neighbours: list[int], limit: int) -> Related:
    """Only those that are shown are priced, since each may have many variants."""
    left = Variant.objects.filter(Q(stock=None) | Q(stock__gt=0), is_active=True)
    products = Product.objects.filter(
        Exists(left.filter(product=OuterRef("pk"))),
        pk__in=companions + neighbours,
        status=Product.Status.ACTIVE,
    )
    available = set(products.values_list("pk", flat=True))
    together = [pk for pk in companions if pk in available][:limit]
    alike = [pk for pk in neighbours if pk in available and pk not in together][:limit]
    rows = browsing.listings(together + alike)
    return Related(
        [row for row in rows if row.id in together], [row for row in rows if row.id in alike]
    )


def _companions(product_id: int) -> list[int]:
    rows = Companion.objects.filter(product=product_id).order_by("-buyers", "-other_id")
    return list(rows.values_list("other", flat=True))


def _neighbours(product_id: int) -> list[int]:
    # Not in the cache itself, where a crawler's visits would push the rate limits out.
    return _nearest(product_id, cache.get_or_set("discovery:neighbours", uuid4, KEPT_SECONDS))


@lru_cache(maxsize=2000)
def _nearest(product_id: int, _stamp: object) -> list[int]:
    return vectors.similar(product_id, NEIGHBOURS) or _sharing_words(product_id)


def _sharing_words(product_id: int) -> list[int]:
    """Those with most of its categories and of the words in its name, tags and brand."""
    product = Product.objects.get(pk=product_id)
    own = words.split(words.fold(f"{product.name} {product.tags} {product.brand}"))
    terms = list(dict.fromkeys(map(words.term, own)))[:MAX_WORDS]
    slugs = product.categories.values_list("slug", flat=True)[:MAX_WORDS]
    traits = [(1, prominently([term])) for term in terms]
    traits += [(CATEGORY, {category_key(slug)}) for slug in slugs]
    size = SearchEntry.objects.all()[: 2 * fulltext.MANY].count()
    scores: dict[int, float] = defaultdict(float)
    having = fulltext.ids(*(Having([group]) for _weight, group in traits))
    for (weight, _group), ids in zip(traits, having, strict=True):
        worth = weight * ranking.rarity(len(ids), size)
        for pk in ids:
            scores[pk] += worth
    scores.pop(product_id, None)
    return sorted(scores, key=lambda pk: (-scores[pk], -pk))[:NEIGHBOURS]
