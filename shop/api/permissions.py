"""Who may call staff's operations."""

from django.utils.translation import gettext as _
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

STAFF_PATH = "/api/v1/staff/"


class StaffPermission(BasePermission):
    def __init__(self, permission: str) -> None:
        self.permission = permission
        self.message = _("This needs a member of staff with the permission %s.") % permission

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.is_staff and request.user.has_perm(self.permission)


class StaffOnStaffPaths(BasePermission):
    """Keeps customers out of a staff view that names no permission of its own."""

    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.is_staff or not request.path_info.startswith(STAFF_PATH)
