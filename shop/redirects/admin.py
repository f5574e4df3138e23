from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from shop.core.admin_base import ShopAdmin
from shop.core.errors import Invalid
from shop.redirects import addresses, pages, services
from shop.redirects.addresses import Address
from shop.redirects.models import Redirect


class RedirectForm(forms.ModelForm):
    class Meta:
        model = Redirect
        fields = ["source", "target"]

    def clean(self) -> dict[str, Any] | None:
        if self.errors:
            return None
        old, new = self.cleaned_data["source"], self.cleaned_data["target"]
        others = Redirect.objects.exclude(pk=self.instance.pk).values_list("target", flat=True)
        try:
            source, target = addresses.source(old), addresses.target(new, old)
            services.check_chain(source, target, lambda key: others.filter(source=key).first())
        except Invalid as refusal:
            raise forms.ValidationError({refusal.field or "target": refusal.message}) from None
        self.cleaned_data |= {"source": source, "target": target}
        return super().clean()


@admin.register(Redirect)
class RedirectAdmin(ShopAdmin):
    form = RedirectForm
    list_display = ["source", "target", "made_by"]
    list_filter = ["is_automatic"]
    search_fields = ["source", "target"]
    ordering = ["-pk"]
    list_before_template = "admin/redirects/tools.html"

    @admin.display(description=_("made by"))
    def made_by(self, redirect: Redirect) -> object:
        return _("A changed handle") if redirect.is_automatic else _("Staff")

    def save_model(self, request: HttpRequest, obj: Redirect, form: Any, change: bool) -> None:
        obj.is_automatic = False
        super().save_model(request, obj, form, change)
        old = Address.of(obj.source)
        if not old.query and pages.at(old):
            message = _("There is a page at %s. The redirect applies once it is gone.")
            self.message_user(request, message % obj.source, messages.WARNING)
        stored = Redirect.objects.values_list("target", flat=True)
        if not services.leads_somewhere(obj.target, lambda key: stored.filter(source=key).first()):
            message = _("There is no page at %s yet.")
            self.message_user(request, message % obj.target, messages.WARNING)
