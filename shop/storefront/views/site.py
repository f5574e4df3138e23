"""Policies, and what browsers and crawlers ask for."""

from django.db.models import Exists, Max, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from shop.content import policies, styles
from shop.content.models import Page, Policy
from shop.core.site_url import absolute_url
from shop.sales.models import Category, Product, Variant, product_url
from shop.storefront import layout
from shop.storefront.pages import public

#: Each part of the sitemap covers this many product ids. The protocol allows 50,000 addresses.
PART = 10_000
PRIVATE = ["/account/", "/accounts/", "/admin/", "/api/", "/cart/", "/checkout/", "/orders/"]
PRIVATE += ["/compare/", "/invoices/", "/stock-alerts/"]


@public
def policy(request: HttpRequest, slug: str) -> HttpResponse:
    found = policies.find(slug)
    context = {"policy": found, "body": policies.html(found)}
    return render(request, "storefront/policy.html", context)


@public
def policy_list(request: HttpRequest) -> HttpResponse:
    question = request.GET.get("question", "").strip()[:500]
    context = {"question": question, "passages": policies.search(question) if question else []}
    return render(request, "storefront/policies.html", context)


@require_safe
@cache_control(public=True, max_age=24 * 3600)
def colours(request: HttpRequest, colour: str) -> HttpResponse:
    return HttpResponse(styles.stylesheet(colour, request.GET.dict()), content_type="text/css")


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in PRIVATE)]
    lines.append(f"Sitemap: {absolute_url('/sitemap.xml')}\n")
    return HttpResponse("\n".join(lines), content_type="text/plain")


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    last = Product.objects.aggregate(last=Max("pk"))["last"] or 0
    parts = [f"/sitemap-{part}.xml" for part in range(last // PART + 1)]
    return _xml(request, "sitemapindex", "sitemap", parts)


@require_safe
def sitemap_part(request: HttpRequest, part: int) -> HttpResponse:
    products = Product.objects.filter(
        Exists(Variant.objects.filter(product=OuterRef("pk"), is_active=True)),
        status=Product.Status.ACTIVE,
        pk__gte=part * PART,
        pk__lt=(part + 1) * PART,
    )
    paths = [product_url(handle) for handle in products.values_list("handle", flat=True)]
    if part == 0:
        site = layout.current()
        others: list[Category | Page | Policy] = [*site.tree.all, *site.pages, *site.policies]
        own = [*(each.get_absolute_url() for each in others), reverse("contact")]
        paths = ["/", "/products/", *dict.fromkeys(own), *paths]
    return _xml(request, "urlset", "url", paths)


def _xml(request: HttpRequest, root: str, entry: str, paths: list[str]) -> HttpResponse:
    context = {"root": root, "entry": entry, "urls": [iri_to_uri(absolute_url(p)) for p in paths]}
    return render(request, "storefront/sitemap.xml", context, content_type="application/xml")
