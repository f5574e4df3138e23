"""The product feed's address, and the products that need something."""

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from shop.core.models import Shop
from shop.discovery.feed import document, problems
from shop.jobs import mail
from shop.sales.models import Product

FIRST, PAGE = 5, 100


@admin.site.admin_view
@permission_required("sales.view_product", raise_exception=True)
def page(request: HttpRequest) -> HttpResponse:
    found = problems.find()
    chosen = [each for each in found if each.key == request.GET.get("problem")]
    size, number = (PAGE, request.GET.get("page")) if chosen else (FIRST, 1)
    pages = [(each, Paginator(each.products, size).get_page(number)) for each in chosen or found]
    products = Product.objects.only("name").in_bulk([pk for _each, ids in pages for pk in ids])
    rows = [(each, ids, [products[pk] for pk in ids if pk in products]) for each, ids in pages]
    context = {
        "title": _("Google Shopping"),
        "opts": Product._meta,
        "address": mail.absolute(document.PATH),
        "tax_warning": problems.tax_warning(Shop.current()),
        "is_chosen": bool(chosen),
        "sections": [
            (_("Left out of the feed"), [row for row in rows if row[0].is_left_out]),
            (_("In the feed, but worth a look"), [row for row in rows if not row[0].is_left_out]),
        ],
    }
    return TemplateResponse(
        request, "admin/sales/feed.html", context | admin.site.each_context(request)
    )
