from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.accounts.admin import UserAdmin
from shop.accounts.models import User
from shop.core import money
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.fields import MoneyInput
from shop.deposits import services
from shop.deposits.models import Deposit, Entry

LATEST_ENTRIES = 50


def _holder(row: Deposit | User) -> User:
    return row if isinstance(row, User) else row.user


def _standing(user: User, balance: money.Money) -> str:
    names = {"email": user.email, "balance": money.display(balance)}
    return gettext("The deposit of %(email)s now holds %(balance)s.") % names


class AdjustForm(ActionForm):
    amount = MoneyInput(
        label=_("Amount"), min_value=None, help_text=_("Below zero takes money out.")
    )
    reason = forms.CharField(
        label=_("Reason"), max_length=255, help_text=_("It shows on the customer's statement.")
    )

    def explain(self) -> list[str]:
        user = _holder(self.row)
        return [_standing(user, services.balance(user))]


def _adjust(row: Deposit | User, values: dict[str, Any], by: User) -> list[str]:
    entry = services.adjust(_holder(row), values["amount"], values["reason"], by)
    return [_standing(_holder(row), entry.balance)]


ADJUST = RowAction("adjust", _("Adjust deposit"), "deposits.adjust_deposit", _adjust, AdjustForm)

# A customer who has never had a deposit has no row in the list of deposits.
UserAdmin.row_actions = [*UserAdmin.row_actions, ADJUST]


@admin.register(Deposit)
class DepositAdmin(ReadOnly, ShopAdmin):
    list_display = ["user", "holds"]
    list_select_related = ["user"]
    found_by = ["user"]
    ordering = ["-balance", "pk"]
    page = "admin/deposits/deposit.html"
    row_actions = [replace(ADJUST, style="primary")]
    holds = money_column("balance")

    def page_context(self, request: HttpRequest, row: Deposit) -> dict[str, Any]:
        return {"entries": row.entries.select_related("by")[:LATEST_ENTRIES]}


@admin.register(Entry)
class EntryAdmin(ReadOnly, ShopAdmin):
    list_display = fields = ["created", "deposit", "kind", "note", "sum", "holds", "by"]
    list_select_related = ["deposit__user", "by"]
    list_filter = ["kind", "created"]
    linked_by = ["deposit"]
    found_by = ["deposit__user", "pk"]
    sum = money_column("amount")
    holds = money_column("balance", title=_("balance after"))
