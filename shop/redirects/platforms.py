"""The addresses that every Shopify or WooCommerce shop has, and their like in this one."""

import re
from urllib.parse import quote

from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat
from django.utils.text import slugify

from shop.redirects import pages
from shop.redirects.addresses import Address, Query
from shop.sales.categories import Tree
from shop.sales.models import Category, Product, product_url

CATALOGUE = "/products/"
_FIXED = {
    r"collections|collections/all|shop|products?|product-category": CATALOGUE,
    r"collections/frontpage|home|index\.(php|html)": "/",
    r"basket|cart(/(add|change|clear|update|c/.*))?|checkouts/.*": "/cart/",
    r"account/login|customer_authentication/(login|redirect)": "/accounts/login/",
    r"account/register": "/accounts/signup/",
    r"account/logout|my-account/customer-logout": "/accounts/logout/",
    r"account/(recover|(reset|activate)/.*)|my-account/lost-password": "/accounts/password/reset/",
    r"account/orders(/.*)?|my-account/(orders|view-order)(/.*)?": "/orders/",
    r"\d+/orders/.*|checkout/order-(pay|received)(/.*)?|order-tracking": "/orders/find/",
    r"my-account/edit-address(/.*)?": "/account/addresses/",
    r"my-account/(payment-methods|add-payment-method)": "/account/payment-methods/",
    r"account/profile|my-account(/.*)?": "/account/",
    r"(wp-sitemap.*|sitemap_.*|.*-sitemap\d*)\.xml": "/sitemap.xml",
}
#: Names for one page. Whichever of them the shop has stands in for the others.
_ALIKE = [
    ["returns", "refund-policy", "refund_returns", "refunds", "return-policy", "returns-policy"],
    ["privacy", "privacy-policy"],
    ["terms", "terms-of-service", "terms-and-conditions", "terms-conditions"],
    ["shipping", "shipping-policy", "delivery"],
    ["legal-notice", "imprint", "impressum"],
    ["about", "about-us", "our-story"],
    ["contact", "contact-us", "contact-information"],
    ["faq", "faqs"],
]
_SORTS = {
    **dict.fromkeys(["price-ascending", "price"], "price"),
    **dict.fromkeys(["price-descending", "price-desc"], "-price"),
    **dict.fromkeys(["created-descending", "date"], "newest"),
    **dict.fromkeys(["best-selling", "popularity"], "best_selling"),
    "title-ascending": "name",
    "rating": "rating",
}
#: WordPress's plain permalinks are parameters of its home page.
_PLAIN = {"product": "product", "product_cat": "product-category", "product_tag": "product-tag"}
_CONSUMED = {*_PLAIN, "s", "p", "post_type", "sort_by", "orderby", "type", "options[prefix]"}
_LANGUAGE = re.compile(r"[a-z]{2}(-[a-z]{2})?")


def equivalent(old: Address) -> Address | None:
    """Where that page would be. It may since have moved again, or be gone."""
    given, segments = dict(old.query), old.segments
    if segments[-2:-1] == ["page"] and segments[-1].isdecimal():
        segments = segments[:-2]
    if not (found := _find(segments, given)):
        return None
    sort = _SORTS.get(given.get("sort_by") or given.get("orderby", ""))
    order: Query = (("sort", sort),) if sort else ()
    return found.keeping(order + tuple(pair for pair in old.query if pair[0] not in _CONSUMED))


def _find(segments: list[str], given: dict[str, str]) -> Address | None:
    match segments:
        case [] | ["shop"] if "s" in given:
            return _search(given["s"])
        case []:
            return _plain(given)
        case ["search"] | ["collections", "vendors" | "types"]:
            return _search(given.get("q", ""))
        case ["search", words]:
            return _search(words.replace("+", " "))
    path = "/".join(segments)
    if fixed := next((to for old, to in _FIXED.items() if re.fullmatch(old, path)), None):
        return Address(fixed)
    match segments:
        case (
            ["products", handle] | ["collections", _, "products", handle] | ["product", *_, handle]
        ):
            return _at(product_url(handle))
        case ["collections", "all", tag] | ["product-tag" | "brand" | "product-brand", *_, tag]:
            return _labelled(tag)
        case ["collections", name] | ["collections", name, _]:
            return _category([name]) or _labelled(name) or _at(f"/categories/{name}/")
        case ["categories" | "product-category", *names] if names:
            return _category(names) or _at(f"/categories/{names[-1]}/")
        case ["shop", *names]:
            product = _at(product_url(names[-1]))
            return product if pages.exists(product) else _category(names) or product
        case ["pages" | "policies" as root, name]:
            return _page(name) or _at(f"/{root}/{name}/")
        case [language, first, *rest] if _LANGUAGE.fullmatch(language):
            is_repeated = _LANGUAGE.fullmatch(first)
            return None if is_repeated else _find([first, *rest], given)
        case [name]:
            return _page(name)
    return None


def _plain(given: dict[str, str]) -> Address | None:
    for name, root in _PLAIN.items():
        if slug := given.get(name):
            return _find([root, slug.lower()], {})
    # An import keeps the id that WooCommerce gave each product.
    imported = Product.objects.filter(source=f"id:{given.get('p')}")
    if "p" in given and (product := imported.first()):
        return _at(product.get_absolute_url())
    return Address(CATALOGUE) if given.get("post_type") == "product" else None


def _at(path: str) -> Address:
    return Address(quote(path))


def _search(words: str) -> Address:
    return Address(CATALOGUE, (("q", words),) if words else ())


def _labelled(slug: str) -> Address | None:
    """A search for a brand or a tag. Shopify exports no collections, and most are one of those."""
    words = slug.replace("-", " ")
    products = Product.objects.alias(
        listed=Concat(Value(", "), "tags", Value(","), output_field=TextField())
    )
    labelled = Q()
    for text in {slug, words}:
        labelled |= Q(brand__iexact=text) | Q(listed__icontains=f", {text},")
    return _search(words) if products.filter(pages.ON_SALE, labelled).exists() else None


def _category(names: list[str]) -> Address | None:
    """By its slug or its name. Where two share a name, the parent tells them apart."""
    tree = Tree()

    def slugs(category: Category) -> set[str]:
        own = {slugify(category.name), slugify(category.name, allow_unicode=True)}
        return own | {category.slug.lower()}

    def fit(category: Category) -> tuple[bool, bool, bool]:
        parents = [slugs(each) for each in tree.path(category)[-2:-1]]
        above = parents[0] if parents else set()
        # WordPress tells a second "shirts" apart as "shirts-women".
        known = slugs(category) | {f"{own}-{parent}" for own in slugs(category) for parent in above}
        is_below = not above.isdisjoint(names[-2:-1])
        return names[-1] in known, is_below, category.slug.lower() == names[-1]

    likely = [each for each in tree.all if names[-1].startswith(tuple(slugs(each)))]
    best = max(likely, key=fit, default=None)
    return _at(best.get_absolute_url()) if best and fit(best)[0] else None


def _page(name: str) -> Address | None:
    names = [name, *next((group for group in _ALIKE if name in group), [])]
    paths = pages.written()
    return next((_at(paths[each]) for each in names if each in paths), None)
