from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminEmailInputWidget

from shop.accounts.models import User
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ShopAdmin, money_column
from shop.core.badges import badge
from shop.giftcards import reports, services
from shop.giftcards.models import GiftCard

LATEST_MOVES = 200


class IssueForm(forms.ModelForm):
    def clean_value(self) -> int:
        if (value := int(self.cleaned_data["value"])) <= 0:
            raise forms.ValidationError(_("Give an amount above zero."))
        return value


class SendForm(ActionForm):
    email = forms.EmailField(label=_("Send to"), max_length=254, widget=UnfoldAdminEmailInputWidget)

    def prepare(self) -> None:
        self.initial["email"] = self.row.email

    def explain(self) -> list[str]:
        return [gettext("It gets a new code. If you change the address, the old codes stop.")]


def _send(card: GiftCard, values: dict[str, Any], by: User) -> list[str]:
    card = services.send_again(card.pk, by, values["email"])
    return [gettext("%(card)s is on its way to %(email)s.") % {"card": card, "email": card.email}]


def _disable(card: GiftCard, values: dict[str, Any], by: User) -> list[str]:
    services.set_status(card.pk, GiftCard.Status.DISABLED, by)
    return [gettext("%s can no longer be spent.") % card]


def _enable(card: GiftCard, values: dict[str, Any], by: User) -> list[str]:
    services.set_status(card.pk, GiftCard.Status.ACTIVE, by)
    return [gettext("%s can be spent again.") % card]


@admin.register(GiftCard)
class GiftCardAdmin(ShopAdmin):
    form = IssueForm
    fields = ["value", "email", "name", "message", "note"]
    list_display = ["card", "email", "standing", "amount", "holds", "created"]
    list_filter = ["status", "created"]
    linked_by = ["order"]
    list_before_template = "admin/giftcards/owed.html"
    search_fields = ["email"]
    search_help_text = _("The code's last four characters, the recipient, or an order's number")
    page = "admin/giftcards/card.html"
    row_actions = [
        RowAction(
            "send",
            _("Send again"),
            services.MANAGE,
            _send,
            SendForm,
            when=lambda card: not services.obstacle(card),
        ),
        RowAction(
            "disable",
            _("Disable"),
            services.MANAGE,
            _disable,
            when=lambda card: card.is_active,
            style="danger",
        ),
        RowAction(
            "enable", _("Enable"), services.MANAGE, _enable, when=lambda card: not card.is_active
        ),
    ]
    amount = money_column("value", title=_("amount"))
    holds = money_column("balance")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_change_permission

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[GiftCard], search_term: str
    ) -> Any:
        return reports.search(queryset, search_term), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"liability": reports.liability})

    def page_context(self, request: HttpRequest, row: GiftCard) -> dict[str, Any]:
        moves = row.moves.select_related("by", "payment", "refund__payment")[:LATEST_MOVES]
        return {"moves": moves, "standing": self.standing(row)}

    def save_model(self, request: HttpRequest, obj: GiftCard, form: Any, change: bool) -> None:
        services.issue(obj, cast(User, request.user))

    @admin.display(description=_("gift card"), ordering="ending")
    def card(self, card: GiftCard) -> str:
        return f"•••• {card.ending}"

    @admin.display(description=_("status"), ordering="status")
    def standing(self, card: GiftCard) -> str:
        if card.is_active and not card.balance:
            return badge("", _("Empty"))
        return badge("running" if card.is_active else "blocked", card.get_status_display())
