"""Lists of products, search and comparisons."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.core.errors import NotFound
from shop.discovery import comparing, demand, related, suggestions
from shop.representations.products import ComparedSerializer
from shop.sales.browsing import MAX_COUNTED, MAX_QUERY, Filters, Listing, browse
from shop.sales.models import Category
from shop.storefront import layout
from shop.storefront.forms.catalogue import FilterForm
from shop.storefront.pages import PAGE_SIZE, ListPage, page_number, public

TO_COMPARE = 6


@public
def products(request: HttpRequest, slug: str = "") -> HttpResponse:
    category = _category(slug) if slug else None
    tree = layout.current().tree
    form, number = FilterForm(request.GET), page_number(request)
    filters = form.filters(slug)
    page = browse(filters, form.order, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    # Each touch of a filter asks again in the background, but it is still the one search.
    if number == 1 and "X-Background" not in request.headers:
        demand.note(Shopper.of(request), filters, page)
    context = {
        "category": category,
        "trail": tree.path(category) if category else [],
        "subcategories": tree.children(category),
        "form": form,
        "q": filters.q,
        "is_narrowed": filters.narrows_variants,
        "chips": form.chips(),
        "option_groups": form.option_groups(page.facets()),
        "note": page.note,
        "found": page.count() if filters.q else 0,
        "most_counted": MAX_COUNTED,
        "page_obj": ListPage(page.rows, number, page.has_next),
    }
    return render(request, "storefront/products.html", context)


@public
def suggest(request: HttpRequest) -> HttpResponse:
    """The options of the search box's list."""
    tree = layout.current().tree
    found = suggestions.suggest(request.GET.get("q", ""), tree)
    context = {
        "found": found,
        "categories": [(each, [None, *tree.path(each)][-2]) for each in found.categories],
        "count": len(found.phrases) + len(found.categories) + len(found.products),
    }
    return render(request, "storefront/suggestions.html", context)


@public
def compare(request: HttpRequest) -> HttpResponse:
    """The address holds the whole comparison, so it can be shared. It outlives a product."""
    typed = re.findall("[0-9]{1,18}", ",".join(request.GET.getlist("ids")))
    asked = list(dict.fromkeys(map(int, typed)))[: comparing.MOST]
    columns = ComparedSerializer(comparing.compare(asked), many=True).data
    ids = [each["id"] for each in columns]
    find = request.GET.get("find", "").replace("\0", "").strip()[:MAX_QUERY]
    has_room = len(ids) < comparing.MOST
    context = {
        "products": columns,
        "ids": ",".join(map(str, ids)),
        "removals": [(x, ",".join(str(pk) for pk in ids if pk != x["id"])) for x in columns],
        "note": _("A product that is no longer sold is left out.") if ids != asked else "",
        "find": find,
        "has_room": has_room,
        "offered": _to_compare(ids, find) if has_room else [],
    }
    return render(request, "storefront/compare.html", context)


def _to_compare(ids: list[int], find: str) -> list[Listing]:
    most = TO_COMPARE + len(ids)
    if ids and not find:
        rows = related.similar(ids[0], most)
    else:
        rows = browse(Filters(q=find), limit=most).rows
    return [row for row in rows if row.id not in ids][:TO_COMPARE]


def _category(slug: str) -> Category:
    if found := layout.current().tree.find(slug):
        return found
    # An import in another process may have made it a moment ago.
    if slug.isprintable() and (found := Category.objects.filter(slug=slug).first()):
        layout.forget()
        return found
    raise NotFound(_("We don’t have that category any more."))
