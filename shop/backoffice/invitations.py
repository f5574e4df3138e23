"""The admin's page for inviting staff."""

from typing import Any, cast

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from shop.accounts import invitations
from shop.accounts.models import Invitation, User
from shop.accounts.permissions import RolesField
from shop.core.admin_actions import RowAction
from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.jobs import mail


def _send_again(invitation: Invitation, values: dict[str, Any], by: User) -> list[str]:
    invitations.send(invitation, by)
    return [str(_("There is a new link, and the old one no longer works."))]


@admin.register(Invitation)
class InvitationAdmin(ShopAdmin):
    list_display = ["email", "roles_", "standing"]
    row_actions = [RowAction("send", _("Send again"), "accounts.add_invitation", _send_again)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        return Invitation.objects.prefetch_related("roles")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    has_add_permission = has_delete_permission = has_view_permission

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["email", "roles_", "standing", "link"] if obj else ["email", "roles"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "roles":
            widget = UnfoldAdminCheckboxSelectMultipleWidget
            return db_field.formfield(form_class=RolesField, widget=widget)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        obj.by = cast(User, request.user)
        obj.save()

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        invitations.send(form.instance, form.instance.by)

    @admin.display(description=_("roles"))
    def roles_(self, invitation: Invitation) -> str:
        return invitation.role_names

    @admin.display(description=_("status"))
    def standing(self, invitation: Invitation) -> str:
        if invitation.expires < timezone.now():
            return badge("expired", _("Expired"))
        return badge("pending", _("Emailed") if mail.is_set_up() else _("Give them the link"))

    @admin.display(description=_("link"))
    def link(self, invitation: Invitation) -> str:
        return format_html('<code class="bo-text">{}</code>', invitations.link(invitation))
