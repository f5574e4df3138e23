from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from shop.core.admin_actions import RowAction
from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.core.errors import Invalid
from shop.core.fields import EndInput, StartInput
from shop.sales import pickers, timed_sales
from shop.sales.models import TimedSale
from shop.sales.timed_sales import Scope


class TimedSaleForm(forms.ModelForm):
    class Meta:
        field_classes = {
            "starts": StartInput,
            "ends": EndInput,
            "categories": pickers.Several,
            "products": pickers.Several,
        }

    def clean(self) -> dict[str, Any] | None:
        values = self.cleaned_data
        if not self.errors:
            sale = TimedSale(starts=values["starts"], ends=values["ends"])
            scope = Scope(values["everything"], values["categories"], values["products"])
            try:
                timed_sales.check(sale, scope, is_new=self.instance.pk is None)
            except Invalid as fault:
                self.add_error(fault.field, fault.message)
        return super().clean()


@admin.register(TimedSale)
class TimedSaleAdmin(ShopAdmin):
    form = TimedSaleForm
    fieldsets = [
        (None, {"fields": ["name", "percent", "starts", "ends"]}),
        (
            _("What it covers"),
            {
                "fields": ["everything", "categories", "products"],
                "description": _(
                    "The percent comes off the regular price. A price that is lower already stays. "
                    "Shoppers see the regular price struck out, and not a compare-at price: a "
                    "reduction is shown against what you really charged."
                ),
            },
        ),
    ]
    autocomplete_fields = ["categories", "products"]
    readonly_fields = ["effect"]
    list_display = ["__str__", "offer", "covers", "state", "starts", "ends"]
    search_fields = ["name"]
    row_actions = [
        RowAction(
            "end",
            _("End the sale"),
            "sales.change_timedsale",
            lambda sale, _values, _user: timed_sales.describe_end(timed_sales.end(sale.pk)),
            when=lambda sale: sale.status != TimedSale.Status.ENDED,
            style="danger",
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[TimedSale]:
        return TimedSale.objects.prefetch_related("categories", "products")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        is_on = obj and obj.status != TimedSale.Status.ENDED
        return [*self.fieldsets, *([(None, {"fields": ["effect"]})] if is_on else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A sale is ended, and then stays as a record of why things sold for less."""
        return False

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        timed_sales.reprice(form.instance)

    @admin.display(description=_("gives"), ordering="percent")
    def offer(self, sale: TimedSale) -> str:
        return sale.offer

    @admin.display(description=_("covers"))
    def covers(self, sale: TimedSale) -> str:
        return Truncator(", ".join(sale.covers)).chars(80)

    @admin.display(description=_("status"))
    def state(self, sale: TimedSale) -> str:
        return badge(sale.status, sale.status.label)

    @admin.display(description=_("prices"))
    def effect(self, sale: TimedSale) -> str:
        effect = timed_sales.effect(sale, Scope.of(sale))
        return render_to_string("parts/sale_effect.html", {"effect": effect})
