"""What the apps' admin classes share."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import DecimalField, Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import pgettext_lazy

from shop.core import admin_actions, money, text_search
from shop.core.admin_actions import RowAction
from shop.core.admin_forms.saving import SafeSaving
from shop.core.fields import PercentInput


class ShopAdmin(SafeSaving):
    formfield_overrides: Any = {DecimalField: {"form_class": PercentInput}}
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    #: Buttons on a row's page. An app higher up may add its own.
    row_actions: ClassVar[Sequence[RowAction]] = ()
    #: Filters that other pages link to, apart from `list_filter`.
    linked_by: Sequence[str] = ()
    #: In place of `search_fields`: the paths to the rows whose text `text_search` searches.
    found_by: Sequence[str] = ()
    #: A template that shows a row in place of a form.
    page = ""
    change_form_outer_before_template = "admin/parts/buttons_above.html"

    def page_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {}

    def get_search_fields(self, request: HttpRequest) -> Any:
        return self.found_by or self.search_fields

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> Any:
        if not self.found_by:
            return super().get_search_results(request, queryset, search_term)
        found = text_search.having(text_search.words_of(search_term), self.model, *self.found_by)
        return queryset.filter(found), False

    def actions_for(self, request: HttpRequest, row: Model) -> list[RowAction]:
        allowed = (each for each in self.row_actions if request.user.has_perm(each.permission))
        return [each.on(row) for each in allowed if each.when(row)]

    def find(self, request: HttpRequest, pk: object) -> Any:
        """The row, for a member of staff who may see it."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (row := self.get_object(request, str(pk))) is None:
            raise Http404
        return row

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        try:
            return super().get_object(request, object_id, from_field)
        except OverflowError:  # a huge id, where the primary key is also a foreign key
            return None

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        try:
            return super().get_changelist_instance(request)
        except OverflowError:  # a huge id, in a filter on a foreign key
            raise Http404 from None

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django lets a list be filtered on any column, which would spell out a secret one."""
        offered = [getattr(each, "parameter_name", each) for each in self.list_filter]
        known = lookup.split("__")[0] in (*offered, *self.linked_by)
        return known and bool(super().lookup_allowed(lookup, value, request))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What cascades from a row needs no permission of its own. What must stay is protected."""
        listed, counts, _lacking, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_act"
        act = path("<int:pk>/do/<slug:name>/", self.admin_site.admin_view(self.act), name=name)
        return [act, *super().get_urls()]

    def act(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        row = self.find(request, pk)
        if action := next((each for each in self.row_actions if each.name == name), None):
            return admin_actions.run(request, self, row, action)
        raise Http404

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Saving leads back to the page that sent them here, such as the set-up guide."""
        response = super().changeform_view(request, *args, **kwargs)
        back = "_save" in request.POST and admin_actions.asked_way_back(request)
        return HttpResponseRedirect(back) if back and response.status_code == 302 else response

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not self.page:
            return super().change_view(request, object_id, *args, **kwargs)
        if request.method == "POST":
            raise PermissionDenied
        row = self.find(request, object_id)
        context = {"title": str(row), "opts": self.opts, "original": row}
        context |= self.admin_site.each_context(request) | self.page_context(request, row)
        return TemplateResponse(request, self.page, context)


class ReadOnly:
    """For ledgers and their inlines, which only the services write."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def money_column(
    attribute: str, *, title: Any = None, sortable: bool = True
) -> Callable[[Any, Any], str]:
    """A column that shows an amount as money: `total_ = money_column("total")`."""

    @admin.display(
        description=title or pgettext_lazy("name", attribute.replace("_", " ")),
        ordering=attribute if sortable else None,
    )
    def column(_admin: Any, row: Any) -> str:
        amount = getattr(row, attribute)
        return "-" if amount is None else money.display(amount)

    return column
