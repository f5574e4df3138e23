"""Products for the catalogue's tests, and their names as a buyer finds them."""

from shop.sales import browsing, options, services
from shop.sales.models import Category


def product(name, *variants, **fields):
    """Each variant is a price in cents, or its fields, with options as typed."""
    given = [{"regular_price": each} if isinstance(each, int) else each for each in variants]
    made = [
        {"regular_price": 1000, **each, "options": options.parse(each.get("options", ""))}
        for each in given or [{}]
    ]
    return services.create_product({"name": name, **fields}, made)


def category(name, parent=None):
    return services.save_category(Category(name=name, parent=parent))


def page(q="", sort="relevance", offset=0, limit=20, **filters):
    return browsing.browse(browsing.Filters(q=q, **filters), sort, offset, limit)


def names(q="", **arguments):
    return [row.name for row in page(q, **arguments).rows]
