"""What the storefront's admin pages share."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from shop.content import links
from shop.content.models import Linking
from shop.core.admin_base import ShopAdmin
from shop.core.errors import Invalid

_MAY_LINK = ("add_section", "change_section", "change_menu", "change_look")


class LinkingForm(forms.ModelForm):
    """One box for all that a link can lead to."""

    instance: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if box := self.fields.get("address"):
            self.initial["address"] = links.as_typed(self.instance)
            box.widget.attrs |= {
                "list": "link-targets",
                "autocomplete": "off",
                "placeholder": _("Search, or paste an address"),
                "data-targets": reverse("admin:content_link_targets"),
            }

    class Media:
        js = [forms.Script("content/links.js", type="module")]

    def clean_address(self) -> str:
        row: Linking = self.instance
        try:
            links.point(row, self.cleaned_data["address"])
        except Invalid as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from None
        return row.address


def targets_url() -> URLPattern:
    return path("targets/", admin.site.admin_view(_targets), name="content_link_targets")


def _targets(request: HttpRequest) -> JsonResponse:
    if not any(request.user.has_perm(f"content.{name}") for name in _MAY_LINK):
        raise PermissionDenied
    text = request.GET.get("q", "").replace("\0", "").strip()[:100]
    return JsonResponse({"results": [*links.suggest(text)]})


class OrderedForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if position := self.fields.get("position"):
            position.required, position.initial = False, None
            self.initial["position"] = self.instance.position if self.instance.pk else None


class OrderedFormSet(forms.BaseInlineFormSet):
    """A row with no number goes last."""

    def save(self, commit: bool = True) -> Any:
        given = [form.cleaned_data.get("position") for form in self.forms]
        last = max(filter(None, given), default=0)
        for offset, (form, position) in enumerate(zip(self.forms, given, strict=True), 1):
            if position is None:
                form.instance.position = last + offset
        return super().save(commit)


class OrderedInline(TabularInline):
    """Rows that are dragged into their order, and have their parent's permissions."""

    form = OrderedForm
    formset = OrderedFormSet
    ordering_field = "position"
    extra = 0

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        return super().get_formset(request, obj, validate_max=True, **kwargs)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.admin_site.get_model_admin(self.parent_model).has_view_permission(request))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        parent = self.admin_site.get_model_admin(self.parent_model)
        may = parent.has_change_permission if obj else parent.has_add_permission
        return bool(may(request))

    has_add_permission = has_delete_permission = has_change_permission


class FixedRows(ShopAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OneRow(FixedRows):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        self.model.objects.get_or_create(pk=1)
        return redirect(f"admin:content_{self.opts.model_name}_change", 1)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        self.message_user(request, _("Your changes are saved."), messages.SUCCESS)
        return redirect(request.path)
