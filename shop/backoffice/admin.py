"""The admin as a whole: how staff sign in, its sidebar, and their roles."""

from importlib import import_module
from typing import Any

from allauth.account.models import EmailAddress
from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from chat.admin.clerk import ClerkAdmin
from chat.handoff import inbox
from chat.models import Clerk
from shop.accounts import permissions
from shop.apps import added_with_models
from shop.backoffice import roles
from shop.core.admin_base import ShopAdmin
from shop.core.admin_forms.saving import SafeSaving
from shop.core.models import Shop

CATALOGUE, CUSTOMERS, SETTINGS = _("Catalogue"), _("Customers"), _("Settings")
#: Each area's pages: the model, its title and its icon.
AREAS: dict[object, list[tuple[str, object, str]]] = {
    _("Sales"): [
        ("orders.order", _("Orders"), "shopping_bag"),
        ("orders.pastorder", _("Past orders"), "history"),
        ("refunds.return", _("Returns"), "assignment_return"),
        ("coupons.coupon", _("Discounts"), "sell"),
        ("sales.timedsale", _("Timed sales"), "schedule"),
    ],
    CATALOGUE: [
        ("sales.product", _("Products"), "inventory_2"),
        ("sales.category", _("Categories"), "category"),
        ("sales.synonyms", _("Synonyms"), "manage_search"),
        ("sales.stockmove", _("Stock moves"), "swap_vert"),
        ("sales.stockalert", _("Stock alerts"), "notifications"),
        ("sales.importjob", _("Imports"), "upload_file"),
        ("sales.picturechore", _("Linked pictures"), "image"),
    ],
    _("Storefront"): [
        ("content.section", _("Home page"), "home"),
        ("content.page", _("Pages"), "article"),
        ("content.menu", _("Menus"), "menu"),
        ("content.look", _("Look"), "palette"),
        ("content.analytics", _("Analytics"), "monitoring"),
    ],
    CUSTOMERS: [
        ("accounts.user", _("Accounts"), "group"),
        ("chat.conversation", _("Conversations"), "forum"),
        ("reviews.question", _("Questions"), "help"),
        ("reviews.review", _("Reviews"), "star"),
    ],
    _("Money"): [
        ("payments.payment", _("Payments"), "payments"),
        ("payments.refund", _("Refunds"), "undo"),
        ("deposits.deposit", _("Deposits"), "account_balance_wallet"),
        ("deposits.entry", _("Deposit ledger"), "list_alt"),
        ("giftcards.giftcard", _("Gift cards"), "redeem"),
        ("orders.document", _("Invoices"), "receipt_long"),
    ],
    _("Clerk"): [
        ("chat.trace", _("Traces"), "timeline"),
        ("chat.day", _("Use and cost"), "data_usage"),
        ("chat.spend", _("Daily allowances"), "speed"),
    ],
    SETTINGS: [
        ("core.shop", _("Shop"), "storefront"),
        ("pricing.shippingzone", _("Shipping"), "local_shipping"),
        ("pricing.taxrate", _("Tax"), "percent"),
        ("pricing.taxexemption", _("Tax exemptions"), "verified"),
        ("sales.taxclass", _("Tax classes"), "label"),
        ("content.policy", _("Policies"), "gavel"),
        ("imports.upload", _("Move in"), "move_to_inbox"),
        ("redirects.redirect", _("Redirects"), "alt_route"),
        ("chat.clerk", _("Clerk settings"), "smart_toy"),
        ("accounts.invitation", _("Invite staff"), "person_add"),
        ("auth.group", _("Roles"), "badge"),
        ("accounts.apitoken", _("API tokens"), "key"),
        ("webhooks.webhook", _("Webhooks"), "webhook"),
        ("webhooks.delivery", _("Webhook log"), "outbox"),
        ("jobs.job", _("Failing work"), "sync_problem"),
    ],
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """The pages that this member of staff may see. Those of no area come last."""
    home = {"title": _("Dashboard"), "icon": "dashboard", "link": reverse("admin:index")}
    areas: list[dict[str, Any]] = [{"items": [home, *_inbox(request)]}]
    placed = {model for pages in AREAS.values() for model, *_rest in pages}
    others: list[tuple[str, object, str]] = [
        (meta.label_lower, capfirst(meta.verbose_name_plural), "table")
        for meta in (model._meta for model in apps.get_models() if admin.site.is_registered(model))
        if meta.label_lower not in placed
    ]
    for area, pages in (*AREAS.items(), (_("More"), others)):
        items = links_to(request, pages)
        if area is CUSTOMERS and may_see(request, "accounts.user"):
            items.insert(0, {"title": CUSTOMERS, "icon": "person", "link": reverse("customers")})
        if area is CATALOGUE and request.user.has_perm("sales.view_variant"):
            grid = {"title": _("Prices and stock"), "icon": "table_edit"}
            items.insert(1, grid | {"link": reverse("shelves")})
        if area is CATALOGUE and request.user.has_perm("sales.view_product"):
            items.append(
                {"title": _("Google Shopping"), "icon": "rss_feed", "link": reverse("feed")}
            )
        if area is SETTINGS and request.user.has_perm("core.change_shop"):
            everything = {"title": _("All settings"), "icon": "settings"}
            items.insert(0, everything | {"link": reverse("settings")})
            items.insert(2, {"title": _("Emails"), "icon": "mail", "link": reverse("emails")})
        areas.append({"title": area, "items": items})
    return areas


def links_to(request: HttpRequest, pages: list[tuple[str, object, str]]) -> list[dict[str, Any]]:
    return [
        {"title": title, "icon": icon, "link": list_url(model)}
        for model, title, icon in pages
        if may_see(request, model)
    ]


def _inbox(request: HttpRequest) -> list[dict[str, Any]]:
    if not may_see(request, "chat.conversation"):
        return []
    link = reverse("admin:chat_conversation_inbox")
    # The inbox keeps its own count up to date, which a badge drawn once would contradict.
    waiting = 0 if request.path.startswith(list_url("chat.conversation")) else inbox.unanswered()
    return [{"title": _("Inbox"), "icon": "inbox", "link": link, "badge": waiting}]


def may_see(request: HttpRequest, model: str) -> bool:
    return admin.site.get_model_admin(apps.get_model(model)).has_view_permission(request)


def list_url(model: str) -> str:
    return reverse(f"admin:{model.replace('.', '_')}_changelist")


def shop_name(request: HttpRequest) -> str:
    return Shop.current().name


def sign_in(request: HttpRequest, extra_context: object = None) -> HttpResponse:
    """The admin checks no password itself: the shop's own pages do, under their rate limits."""
    if admin.site.has_permission(request):
        return redirect("admin:index")
    if request.user.is_authenticated:
        raise PermissionDenied
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


def change_password(request: HttpRequest, extra_context: object = None) -> HttpResponse:
    return redirect("account_change_password")


class PermissionsField(forms.ModelMultipleChoiceField):
    widget = UnfoldAdminCheckboxSelectMultipleWidget

    def label_from_instance(self, obj: Any) -> str:
        return permissions.label(obj)


class RoleForm(forms.ModelForm):
    """Offers the permissions that something checks: a manager's, a developer's, and the role's."""

    permissions = PermissionsField(
        Permission.objects.none(), label=_("Permissions"), required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        added = added_with_models()
        offered = [
            pk
            for name, pk in roles.permission_ids().items()
            if name in roles.MANAGER or name.partition(".")[0] in added
        ]
        offered += [each.pk for each in self.initial.get("permissions", ())]
        if isinstance(field := self.fields.get("permissions"), PermissionsField):
            field.queryset = Permission.objects.filter(pk__in=offered).select_related(
                "content_type"
            )


class RoleAdmin(ShopAdmin):
    """Only for superusers: whoever edits a role can give their own every power."""

    form = RoleForm
    fieldsets = [
        (None, {"fields": ["name", "allows", "permissions"], "classes": ["bo-permissions"]})
    ]
    list_display = ["name", "allows", "members"]
    readonly_fields = ["allows"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        rows = Group.objects.prefetch_related("permissions__content_type")
        return rows.annotate(size=Count("user")).order_by("name")

    @admin.display(description=_("allows"))
    def allows(self, role: Group) -> str:
        powers = permissions.describe(role) if role.pk else []
        items = format_html_join("", "<li>{}</li>", zip(powers))
        return format_html('<ul class="bo-powers">{}</ul>', items)

    @admin.display(description=_("members"), ordering="size")
    def members(self, role: Any) -> Any:
        return role.size


class ShopClerkAdmin(SafeSaving, ClerkAdmin):
    """The chat's own page, which cannot import the shop's way of saving."""


# A developer's admin module comes first, and may import this one before these have registered.
import_module("django.contrib.auth.admin")
import_module("allauth.account.admin")
admin.site.unregister([Clerk, Group])
admin.site.register(Clerk, ShopClerkAdmin)
# A proxy model would rename them too, but would move their pages and their permissions.
Group._meta.verbose_name, Group._meta.verbose_name_plural = _("role"), _("roles")
admin.site.register(Group, RoleAdmin)
admin.site.login = sign_in  # type: ignore[method-assign]
admin.site.password_change = change_password  # type: ignore[method-assign, assignment]
admin.site.index_title = _("Dashboard")
# Whoever can add an email address to an account can reset its password.
admin.site.unregister(EmailAddress)
