"""Staff roles: Django groups that a new shop starts with, and that its owner then keeps."""

from typing import Any

from django.apps import apps as installed
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import transaction

from shop.accounts.models import User


def _view(*models: str) -> set[str]:
    return {model.replace(".", ".view_") for model in models}


def _keep(*models: str) -> set[str]:
    verbs = ("view", "add", "change", "delete")
    return {model.replace(".", f".{verb}_") for model in models for verb in verbs}


_ORDERS = _view("orders.order", "refunds.return")
_CATALOGUE = _view("sales.product", "sales.variant", "sales.picture", "sales.category")
_MONEY = _view("payments.payment", "payments.refund", "deposits.deposit", "deposits.entry")
_MONEY |= {"giftcards.view_giftcard", "giftcards.change_giftcard"}

WAREHOUSE = {
    *_ORDERS,
    *_CATALOGUE,
    *_view("sales.stockmove"),
    "orders.fulfil_order",
    "orders.note_order",
    "refunds.decide_return",
}
SUPPORT = {
    *_ORDERS,
    *_CATALOGUE,
    *_MONEY,
    *_view("accounts.user", "accounts.apitoken", "coupons.coupon", "content.policy"),
    *_view("reviews.review", "reviews.question", "sales.timedsale"),
    *_view("content.page"),
    "accounts.delete_apitoken",
    "chat.change_conversation",
    "chat.view_conversation",
    "orders.add_order",
    "orders.change_order",
    "orders.note_order",
    "orders.refund_order",
    "refunds.decide_return",
    "refunds.settle_return",
    "reviews.change_question",
    "reviews.change_review",
}
ACCOUNTANT = {
    *_ORDERS,
    *_MONEY,
    *_view("accounts.user", "core.shop", "coupons.coupon", "orders.document"),
    *_keep("pricing.taxrate", "pricing.taxexemption"),
    "deposits.adjust_deposit",
    "giftcards.add_giftcard",
    "orders.export_order",
    "payments.receive_payment",
    "payments.send_refund",
}
MANAGER = {
    *WAREHOUSE,
    *SUPPORT,
    *ACCOUNTANT,
    *_keep("sales.product", "sales.variant", "sales.picture", "sales.category"),
    *_keep("coupons.coupon", "pricing.shippingzone", "pricing.shippingmethod", "content.policy"),
    *_keep("redirects.redirect"),
    *_view("chat.clerk", "chat.day", "chat.spend", "chat.trace", "jobs.job"),
    *_keep("content.page", "content.section"),
    *_view("content.menu", "content.look"),
    "accounts.change_user",
    "content.change_look",
    "content.change_menu",
    "chat.change_clerk",
    "chat.delete_conversation",
    "imports.move_in",
    "jobs.change_job",
    "core.change_shop",
    "discovery.view_missedsearch",
    "sales.add_timedsale",
    "sales.change_timedsale",
    "sales.delete_stockalert",
    "sales.import_products",
    "sales.view_stockalert",
    "sales.view_importjob",
    "webhooks.manage_webhooks",
}
ROLES = {"Manager": MANAGER, "Warehouse": WAREHOUSE, "Support": SUPPORT, "Accountant": ACCOUNTANT}


def permission_ids() -> dict[str, int]:
    rows = Permission.objects.values_list("content_type__app_label", "codename", "pk")
    return {f"{app}.{codename}": pk for app, codename, pk in rows}


def create_for_new_shop(apps: Any = installed, **_kwargs: Any) -> None:
    """Runs after each `migrate`. A shop with a group or an account is left as its owner has it."""
    try:
        apps.get_model("accounts", "User")
    except LookupError:
        return
    with transaction.atomic():
        if Group.objects.exists() or User.objects.exists():
            return
        # Django makes each app's permissions in a handler like this one, and some are yet to run.
        for app in installed.get_app_configs():
            create_permissions(app, verbosity=0)
        ids = permission_ids()
        for name, permissions in ROLES.items():
            Group.objects.create(name=name).permissions.set(ids[each] for each in permissions)
