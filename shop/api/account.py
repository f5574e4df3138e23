"""The customer's own details and address book."""

from typing import Any

from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.accounts import services
from shop.accounts.models import Address, User
from shop.accounts.serializers import PostalSerializer
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import whole

#: By purpose: the page's name and title.
PAGES = {
    "sign_in": ("account_login", _("Sign in")),
    "sign_up": ("account_signup", _("Create an account")),
    "reset_password": ("account_reset_password", _("Reset a forgotten password")),
    "change_password": ("account_change_password", _("Change your password")),
    "change_email": ("account_email", _("Change your email")),
    "download_data": ("data", _("Download your data")),
    "delete_account": ("delete_account", _("Delete your account")),
}


class AccountLinkSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField([*PAGES])
    title = serializers.CharField()
    url = serializers.CharField()


class AccountLinksSerializer(serializers.Serializer):
    results = AccountLinkSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    signed_in = serializers.BooleanField()


class AccountSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["email", "name"]
        read_only_fields = ["email"]


class AddressSerializer(PostalSerializer):
    class Meta(PostalSerializer.Meta):
        fields = ["id", *Address.FIELDS, "is_default"]


class Account(Endpoint):
    @operation(
        "account_retrieve",
        "My account",
        response=AccountSerializer,
        examples=["who am I signed in as?", "what email do you have for me"],
    )
    def get(self) -> User:
        """The customer's name and email."""
        return self.user

    @operation(
        "account_update",
        "Change my name",
        body=AccountSerializer,
        response=AccountSerializer,
        examples=[
            "my name is spelt wrong",
            "please address me as Sam Jones",
            "update my profile",
            "I got married and have a new surname",
        ],
    )
    def patch(self) -> User:
        """Change the name on the account."""
        me = User.objects.filter(pk=self.user.pk)
        self.write(lambda: me.update(**self.data))
        return me.get()


class Links(Endpoint):
    @operation(
        "account_links",
        "Sign-in and account pages",
        access=ANYONE,
        response=AccountLinksSerializer,
        card="account_links",
        omit=["purpose"],
        examples=[
            "I forgot my password",
            "I can't log in",
            "how do I sign up?",
            "create an account",
            "change my email address",
            "delete my account",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Links to sign in, sign up, reset a password, change the email, or delete the account.
        These are done on their pages, never in the chat."""
        links = [
            {"purpose": purpose, "title": title, "url": reverse(page)}
            for purpose, (page, title) in PAGES.items()
        ]
        return whole(links) | {"signed_in": self.request.user.is_authenticated}


class Addresses(Endpoint):
    tag = "account"

    @operation(
        "addresses_list",
        "My addresses",
        response=AddressSerializer(many=True),
        examples=["where do you deliver my things?", "show my address book"],
    )
    def get(self) -> dict[str, Any]:
        """The address book, the default first."""
        return whole(self.user.addresses.all())

    @operation(
        "addresses_create",
        "Add address",
        form="address",
        body=AddressSerializer,
        response=AddressSerializer,
        status=201,
        examples=[
            "save my work address",
            "remember this place for deliveries",
            "store a second address: 5 High Street, Leeds",
            "add another address",
            "put my sister's home in the address book, for another time",
        ],
    )
    def post(self) -> Address:
        """Add an address to the address book."""
        pk = self.write(lambda: services.save_address(self.user, self.data))
        return services.find_address(self.user, pk)


class OneAddress(Endpoint):
    tag = "account"

    @operation(
        "addresses_update",
        "Change address",
        form="address",
        body=AddressSerializer,
        response=AddressSerializer,
        choices={"id": "addresses_list"},
        examples=[
            "I have moved house",
            "update my default address",
            "fix my postcode",
            "the flat number you have for me is wrong",
        ],
    )
    def patch(self, id: int) -> Address:
        """Change a saved address, or make it the default. Orders already placed keep theirs."""
        self.write(lambda: services.save_address(self.user, self.data, id))
        return services.find_address(self.user, id)

    @operation(
        "addresses_delete",
        "Delete address",
        choices={"id": "addresses_list"},
        examples=["forget my old address", "remove an address that I no longer use"],
    )
    def delete(self, id: int) -> None:
        """Delete a saved address."""
        self.write(lambda: services.delete_address(self.user, id))


urlpatterns = [
    path("account/", Account.as_view()),
    path("account/links/", Links.as_view()),
    path("addresses/", Addresses.as_view()),
    path("addresses/<int:id>/", OneAddress.as_view()),
]
