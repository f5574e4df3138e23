"""Past orders as staff look through them."""

from django.db.models import Q, QuerySet

from shop.core import text_search
from shop.orders.models import PastOrder
from shop.orders.search import number_in


def matching(orders: QuerySet[PastOrder], text: str) -> QuerySet[PastOrder]:
    """Those with this number or email, or else with these words in a name, email or item."""
    if not (text := text.strip()):
        return orders
    if "@" in text and PastOrder.objects.filter(email=text.lower()).exists():
        return orders.filter(email=text.lower())
    found = Q(pk__in=[])
    if (number := number_in(text)) is not None:
        found = Q(pk=number) | Q(reference__in=[text, str(number), f"#{number}"])
    # "Tab 10" may be a product, but a bare 10 is in too many names.
    if not text.lstrip("#").isdigit():
        found |= text_search.having(text_search.words_of(text), PastOrder)
    return orders.filter(found)
