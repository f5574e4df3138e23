"""The product feed's address, and the products that need something."""

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from unfold.widgets import UnfoldAdminSelectWidget

from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.discovery.feed import document, problems
from shop.sales import inventory, pickers, services
from shop.sales.models import Category, Product

FIRST, PAGE = 5, 100


class WearersForm(forms.Form):
    """Who the clothes are for that do not say."""

    category = pickers.One(
        Category.objects.all(),
        label=gettext_lazy("Category"),
        empty_label=gettext_lazy("All of them"),
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    gender = forms.ChoiceField(
        label=gettext_lazy("Gender"),
        choices=Product.Gender.choices,
        initial=Product.Gender.UNISEX,
        widget=UnfoldAdminSelectWidget,
    )
    age_group = forms.ChoiceField(
        label=gettext_lazy("Age group"),
        choices=Product.AgeGroup.choices,
        initial=Product.AgeGroup.ADULT,
        widget=UnfoldAdminSelectWidget,
    )

    def save(self, found: list[problems.Problem]) -> int:
        ids = {pk for each in found if each.key == problems.CLOTHING for pk in each.products}
        values = dict(self.cleaned_data)
        if category := values.pop("category"):
            inside = inventory.within(Product.objects.all(), [category.pk])
            ids &= set(inside.values_list("pk", flat=True))
        services.fill_in(sorted(ids), values)
        return len(ids)


@admin.site.admin_view
@permission_required("sales.view_product", raise_exception=True)
def page(request: HttpRequest) -> HttpResponse:
    found, form = problems.find(), WearersForm(request.POST or None)
    if form.is_bound and not request.user.has_perm("sales.change_product"):
        raise PermissionDenied
    if form.is_valid():
        count = form.save(found)
        message = ngettext("%(count)d product updated.", "%(count)d products updated.", count)
        messages.success(request, message % {"count": count})
        return redirect("feed")
    chosen = [each for each in found if each.key == request.GET.get("problem")]
    size, number = (PAGE, request.GET.get("page")) if chosen else (FIRST, 1)
    pages = [(each, Paginator(each.products, size).get_page(number)) for each in chosen or found]
    products = Product.objects.only("name").in_bulk([pk for _each, ids in pages for pk in ids])
    rows = [(each, ids, [products[pk] for pk in ids if pk in products]) for each, ids in pages]
    context = {
        "title": _("Google Shopping"),
        "opts": Product._meta,
        "address": absolute_url(document.PATH),
        "tax_warning": problems.tax_warning(Shop.current()),
        "form": form,
        "is_chosen": bool(chosen),
        "sections": [
            (_("Left out of the feed"), [row for row in rows if row[0].is_left_out]),
            (_("In the feed, but worth a look"), [row for row in rows if not row[0].is_left_out]),
        ],
    }
    return TemplateResponse(
        request, "admin/sales/feed.html", context | admin.site.each_context(request)
    )
