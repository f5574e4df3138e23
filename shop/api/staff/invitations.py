"""Inviting staff."""

from typing import Any

from django.contrib.auth.models import Group
from django.urls import path
from rest_framework import serializers

from shop.accounts import invitations
from shop.accounts.models import Invitation
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core.serializers import Id


class InvitationSerializer(serializers.Serializer):
    id = Id(read_only=True)
    email = serializers.EmailField(max_length=254)
    roles: serializers.Field = serializers.SlugRelatedField(
        slug_field="name",
        queryset=Group.objects.all(),
        many=True,
        allow_empty=False,
        help_text="By name. A new shop has Manager, Warehouse, Support and Accountant.",
    )
    expires = serializers.DateTimeField(read_only=True)


class OwnersEndpoint(Endpoint):
    tag = "shop settings"

    def perform(self, method: Any) -> object:
        invitations.require_owner(self.user)
        return method()


class Invitations(OwnersEndpoint):
    @operation(
        "staff_invitations_list",
        "Invitations",
        access="accounts.view_invitation",
        query=PageQuery,
        response=InvitationSerializer(many=True),
        examples=["who has not accepted their invitation yet?"],
    )
    def get(self) -> dict[str, Any]:
        """Invitations to the staff that have not been accepted. For superusers."""
        return paginate(self, Invitation.objects.prefetch_related("roles"))

    @operation(
        "staff_invitations_create",
        "Invite to the staff",
        access="accounts.add_invitation",
        body=InvitationSerializer,
        response=InvitationSerializer,
        status=201,
        examples=["invite our new packer to the admin", "add a colleague as support staff"],
    )
    def post(self) -> Invitation:
        """Email someone a link that makes them staff, with these roles. For superusers."""

        def invite() -> Invitation:
            made = records.store(Invitation(by=self.user), {"email": self.data["email"]})
            made.roles.set(self.data["roles"])
            invitations.send(made, self.user)
            return made

        return records.find(Invitation.objects.all(), self.write(invite))


class OneInvitation(OwnersEndpoint):
    @operation(
        "staff_invitations_delete",
        "Withdraw invitation",
        access="accounts.delete_invitation",
        choices={"id": "staff_invitations_list"},
        examples=["I invited the wrong address, take it back"],
    )
    def delete(self, id: int) -> None:
        """Stop an invitation's link from working. For superusers."""
        self.write(lambda: records.remove(Invitation, id))


urlpatterns = [
    path("invitations/", Invitations.as_view()),
    path("invitations/<int:id>/", OneInvitation.as_view()),
]
