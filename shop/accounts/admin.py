from typing import Any, cast

from django import forms as django_forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold import forms, widgets

from shop.accounts import authority, emails
from shop.accounts.models import ApiToken, User
from shop.accounts.permissions import RolesField
from shop.core.admin_actions import RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.badges import badge

POWERS = ("is_staff", "groups", "is_superuser")


class UserForm(django_forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        """A new role makes its holder staff. An old one does not: that is how staff are let go."""
        given = self.cleaned_data
        new_roles = set(given.get("groups", ())) - set(self.initial.get("groups", ()))
        if new_roles or (given.get("is_superuser") and "is_superuser" in self.changed_data):
            given["is_staff"] = True
        return super().clean()


class NewUserForm(UserForm, forms.UserCreationForm):
    class Meta:
        model = User
        fields = ["email"]

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        if account := User.objects.filter(email=email).first() or emails.owner(email):
            page = reverse("admin:accounts_user_change", args=[account.pk])
            link = format_html('<a class="text-link" href="{}">{}</a>', page, _("Open it"))
            taken = _("An account with this email already exists.")
            raise ValidationError(format_html("{} {}", taken, link))
        return email


def _superuser(request: HttpRequest) -> bool:
    return isinstance(request.user, User) and request.user.is_superuser


@admin.register(User)
class UserAdmin(ShopAdmin, auth_admin.UserAdmin):
    """An email never changes here, since whoever sets it can then reset the password."""

    add_form = NewUserForm
    add_form_template = None
    form = UserForm
    change_password_form = forms.AdminPasswordChangeForm
    add_fieldsets = [
        (None, {"fields": ["email", "name", "password1", "password2"]}),
        (_("Staff"), {"fields": POWERS}),
    ]
    fieldsets = [
        (
            None,
            {"fields": ["email", "confirmed", "name", "is_active", "date_joined", "last_login"]},
        ),
        (_("Staff"), {"fields": POWERS}),
    ]
    filter_horizontal = ()
    list_display = ["email", "name", "standing", "date_joined"]
    list_filter = ["is_staff", "is_active", "groups"]
    found_by = ["pk"]
    ordering = ["-pk"]
    change_form_outer_before_template = "admin/accounts/user_links.html"
    change_form_outer_after_template = "admin/accounts/user_details.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups").order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return _superuser(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        allowed = bool(super().has_change_permission(request, obj))
        return allowed and (obj is None or authority.may_manage(cast(User, request.user), obj))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _superuser(request) and obj != request.user

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return []
        fixed = ["email", "confirmed", "date_joined", "last_login"]
        if obj == request.user:
            # The last superuser could otherwise lock everyone out.
            return [*fixed, *POWERS, "is_active"]
        return fixed if _superuser(request) else [*fixed, *POWERS]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "groups":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        return db_field.formfield(
            form_class=RolesField,
            widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
            label=_("Roles"),
            help_text=_("What they may see and do. Giving a role turns “Is staff” on."),
        )

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        if not _superuser(request):
            raise PermissionDenied
        return super().user_change_password(request, id, form_url)

    @admin.display(description=_("email confirmed"))
    def confirmed(self, user: User) -> str:
        if user.email in emails.verified(user):
            return str(_("Yes"))
        return str(_("No. Anyone can sign up with an address, so check before you give a role."))

    @admin.display(description=_("kind"))
    def standing(self, user: User) -> str:
        if not user.is_active:
            return badge("blocked", _("Blocked"))
        if not user.is_staff and (user.is_superuser or user.groups.all()):
            return badge("pending", _("Has a role, but is not staff"))
        staff = _("Superuser") if user.is_superuser else _("Staff")
        return badge("staff", staff) if user.is_staff else badge("", _("Customer"))


def _revoke(token: ApiToken, values: dict[str, Any], by: User) -> list[str]:
    if token.user != by:
        authority.require(by, token.user)
    ApiToken.objects.filter(pk=token.pk).update(expires=timezone.now())
    return [str(_("The token “%s” no longer works.") % token)]


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnly, ShopAdmin):
    list_display = fields = ["name", "user", "read_only", "created", "expires"]
    list_select_related = ["user"]
    search_fields = ["name", "user__email"]
    ordering = ["-pk"]
    row_actions = [
        RowAction(
            "revoke",
            _("Revoke"),
            "accounts.delete_apitoken",
            _revoke,
            when=lambda token: token.expires > timezone.now(),
            style="danger",
        )
    ]
