from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from shop.content.models import Page, Policy
from shop.core.admin_base import ShopAdmin
from shop.sales import services
from shop.sales.admin.writing import Writing


@admin.register(Policy)
class PolicyAdmin(ShopAdmin):
    list_display = ["title", "handle", "is_published"]
    prepopulated_fields = {"slug": ["title"]}
    search_fields = ["title", "body"]

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        tall = UnfoldAdminTextareaWidget(attrs={"rows": 22})
        labels = {"slug": _("Handle")}
        return super().get_form(request, obj, widgets={"body": tall}, labels=labels, **kwargs)

    @admin.display(description=_("handle"), ordering="slug")
    def handle(self, policy: Policy) -> str:
        return policy.slug


class PageForm(forms.ModelForm):
    class Meta:
        widgets = {"seo_description": UnfoldAdminTextareaWidget({"rows": 2})}

    def clean_handle(self) -> str:
        return services.as_handle(self.cleaned_data["handle"])


@admin.register(Page)
class PageAdmin(Writing, ShopAdmin):
    form = PageForm
    fieldsets = [
        (None, {"fields": ["title", "body", "picture", "handle", "is_published"]}),
        (_("Search engines"), {"fields": ["seo_title", "seo_description"]}),
    ]
    list_display = ["title", "handle", "is_published"]
    prepopulated_fields = {"handle": ["title"]}
    search_fields = ["title", "body"]
