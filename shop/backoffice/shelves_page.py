"""The grid of prices and stock. It saves only the cells that were typed into."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.actions import shelves
from shop.core import money
from shop.core.admin_forms import sending
from shop.core.errors import Invalid, ShopError
from shop.core.fields import MoneyInput
from shop.sales import stock
from shop.sales.models import MAX_COUNT, Category, Product

PAGE = 50


class FindForm(forms.Form):
    q = forms.CharField(max_length=500, required=False)
    category = forms.ModelChoiceField(Category.objects.all(), required=False)
    owed = forms.BooleanField(required=False)


class ShelfForm(forms.Form):
    """A row. Beside each value goes the one that was shown, to tell who has changed it."""

    regular_price = MoneyInput()
    on_hand = forms.IntegerField(required=False, min_value=-MAX_COUNT, max_value=MAX_COUNT)
    add = forms.IntegerField(required=False, min_value=-MAX_COUNT, max_value=MAX_COUNT)

    def __init__(self, shelf: shelves.Shelf, data: Any = None) -> None:
        self.shelf = shelf
        self.now = {"regular_price": shelf.variant.regular_price, "on_hand": shelf.on_hand}
        super().__init__(data and data.copy(), initial=self.now, prefix=str(shelf.variant.pk))
        titles = {"regular_price": _("Price"), "on_hand": _("On hand"), "add": _("Came in")}
        for name, title in titles.items():
            self.fields[name].widget.attrs["aria-label"] = f"{title}: {shelf.variant}"

    def clean(self) -> dict[str, Any]:
        """Leaves only what was typed."""
        values, data = self.cleaned_data, self.data
        for name in self.now.keys() & values.keys():
            typed, now, key = values.pop(name), self.now[name], self.add_prefix(name)
            shown = data.get(f"{key}-shown")
            if shown == str(typed) or typed == now:
                # If the page comes back, this cell must not look as if it had been edited.
                data[key] = self.fields[name].prepare_value(now)  # type: ignore[index]
            elif typed is None:
                self.add_error(name, _("Enter a count, which may be 0."))
            elif shown != str(now):
                message = _("This changed to %s while the page was open. Save again to replace it.")
                is_price = name == "regular_price"
                self.add_error(name, message % (money.display(now or 0) if is_price else now))
            else:
                values[name] = typed
        return values

    @property
    def shown(self) -> list[tuple[str, str]]:
        return [(self.add_prefix(f"{name}-shown"), str(now)) for name, now in self.now.items()]


@admin.site.admin_view
@permission_required("sales.view_variant", raise_exception=True)
def page(request: HttpRequest) -> HttpResponse:
    may_change, refused = request.user.has_perm(shelves.PERMISSION), None
    find = FindForm(request.GET)
    find.is_valid()
    asked = find.cleaned_data
    category = asked.get("category")
    found = shelves.find(asked.get("q", ""), category and category.pk, asked["owed"])
    listed = Paginator(found, PAGE).get_page(request.GET.get("page"))
    rows: list[ShelfForm] = []
    if request.method != "POST":
        rows = [ShelfForm(each) for each in shelves.of(listed)]
    elif not may_change:
        raise PermissionDenied
    else:

        def save() -> None:
            rows[:] = _posted(request, lock=True)
            _save(request, rows)

        try:
            sending.once(request, save)
            return HttpResponseRedirect(request.get_full_path())
        except ShopError as refusal:
            refused, rows = refusal, rows or _posted(request)
    context = {"title": _("Prices and stock"), "opts": Product._meta, "find": find, "rows": rows}
    context |= {"page": listed, "refused": refused, "may_change": may_change}
    context |= admin.site.each_context(request) | sending.keys(request, refused)
    return TemplateResponse(request, "admin/sales/shelves.html", context)


def _posted(request: HttpRequest, *, lock: bool = False) -> list[ShelfForm]:
    """The rows that the page showed, wherever they now lie."""
    ids = [int(pk) for pk in request.POST.getlist("row")[:PAGE] if pk.isdecimal() and len(pk) < 18]
    variants = stock.lock(ids) if lock else shelves.find().in_bulk(ids)
    found = shelves.of(variants[pk] for pk in ids if pk in variants)
    return [ShelfForm(each, request.POST) for each in found]


def _save(request: HttpRequest, rows: Sequence[ShelfForm]) -> None:
    if bad := [str(row.shelf.variant) for row in rows if not row.is_valid()]:
        raise Invalid("bad_cells", _("Check the marked cells of %s.") % ", ".join(bad))
    try:
        steps = shelves.change([shelves.Edit(x.shelf.variant.pk, **x.cleaned_data) for x in rows])
    except shelves.BadEdit as bad_edit:
        row = next(each for each in rows if each.shelf.variant.pk == bad_edit.variant)
        row.add_error(bad_edit.cell, bad_edit.reason)
        raise
    message = ngettext("%d change saved.", "%d changes saved.", len(steps))
    messages.success(request, message % len(steps))
