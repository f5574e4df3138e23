from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminColorInputWidget,
    UnfoldAdminImageFieldWidget,
    UnfoldAdminTextareaWidget,
)

from shop.content import analytics
from shop.content.admin import parts
from shop.content.models import Analytics, Look
from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.core.pictures.forms import PictureInput

#: Emails and invoices use these too, so they are the shop's.
_OF_SHOP = ("logo", "colour")


class LookForm(parts.LinkingForm):
    logo = PictureInput(label=_("Logo"), required=False, widget=UnfoldAdminImageFieldWidget)
    colour = forms.CharField(
        label=_("Colour"),
        help_text=_("Of buttons and links. Text stays readable, whatever you choose."),
        validators=Shop._meta.get_field("colour").validators,
        widget=UnfoldAdminColorInputWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, **forms.model_to_dict(Shop.current(), _OF_SHOP)}


@admin.register(Look)
class LookAdmin(parts.OneRow):
    form = LookForm
    fieldsets = [
        (_("Brand"), {"fields": ["logo", "favicon", "colour"]}),
        (_("Type"), {"fields": ["heading_font", "headings", "text_font"]}),
        (_("Page"), {"fields": ["background", "corners", "footer"]}),
        (_("Announcement"), {"fields": ["announcement", "address"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """A reader sees the model's own fields only."""
        return self.fieldsets[0 if self.has_change_permission(request) else 1 :]

    def save_model(self, request: HttpRequest, obj: Look, form: Any, change: bool) -> None:
        obj.save()
        shop, changed = Shop.current(), [name for name in _OF_SHOP if name in form.changed_data]
        for name in changed:
            setattr(shop, name, form.cleaned_data[name] or "")
        shop.save(update_fields=changed)


class AnalyticsForm(forms.ModelForm):
    class Meta:
        widgets = {
            "code": UnfoldAdminTextareaWidget({"rows": 14, "spellcheck": "false"}),
            "hosts": UnfoldAdminTextareaWidget({"rows": 2, "spellcheck": "false"}),
        }

    def clean(self) -> dict[str, Any] | None:
        try:
            analytics.read(self.cleaned_data.get("code", ""), self.cleaned_data.get("hosts", ""))
        except Invalid as refusal:
            self.add_error(refusal.field, refusal.message)
        return super().clean()


@admin.register(Analytics)
class AnalyticsAdmin(parts.OneRow):
    """Only for superusers: a script acts as whichever customer's page it runs in."""

    form = AnalyticsForm
    readonly_fields = ["allowed"]
    fieldsets = [
        (
            None,
            {
                "fields": ["code", "hosts", "allowed"],
                "description": _(
                    "It runs on the home page, lists, products, your pages and the cart. It never "
                    "runs for staff, so test it in a private window. Add only code that you trust."
                ),
            },
        )
    ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    has_change_permission = has_view_permission

    @admin.display(description=_("those pages may call"))
    def allowed(self, _row: Analytics) -> str:
        return ", ".join(analytics.current().origins) or "-"
