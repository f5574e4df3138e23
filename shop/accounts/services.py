"""A customer's address book."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from shop.accounts import addresses
from shop.accounts.models import Address, User
from shop.core.errors import Invalid, NotFound, ShopError

MAX_ADDRESSES = 50


class NeedsCorrecting(Invalid):
    def __init__(self, address: Address, fault: str) -> None:
        words = _("Your saved address at %(street)s needs correcting. %(fault)s")
        names = {"street": address.line1, "fault": fault}
        super().__init__("address_needs_correcting", words % names, field="address")
        self.address = address.pk


def find_address(user: User | None, pk: int) -> Address:
    if address := user and user.addresses.filter(pk=pk).first():
        return address
    raise NotFound(_("You have no such address. Choose one from your address book."))


def fit_for_use(saved: Address) -> Address:
    """A copy for an order. One that was stored unchecked may have to be corrected first."""
    try:
        return Address(pk=saved.pk, **addresses.checked(saved.postal()))
    except addresses.BadAddress as refusal:
        raise NeedsCorrecting(saved, refusal.message) from None


@transaction.atomic
def save_address(user: User, fields: Mapping[str, Any], pk: int | None = None) -> Address:
    """Add an address, or change the one with that id. The book always has one default."""
    _lock(user)
    if pk is None and user.addresses.count() >= MAX_ADDRESSES:
        raise ShopError("too_many_addresses", _("Your address book is full. Delete one first."))
    address = Address(user=user) if pk is None else find_address(user, pk)
    # One that was stored unchecked can still be made the default.
    if pk is None or not fields.keys().isdisjoint(Address.FIELDS):
        fields = {**fields, **addresses.checked({**address.postal(), **fields})}
    for name, value in fields.items():
        setattr(address, name, value)
    others = user.addresses.exclude(pk=address.pk).filter(is_default=True)
    if address.is_default:
        others.update(is_default=False)
    else:
        address.is_default = not others.exists()
    address.save()
    return address


@transaction.atomic
def delete_address(user: User, pk: int) -> None:
    _lock(user)
    find_address(user, pk).delete()
    if first := user.addresses.first():
        user.addresses.filter(pk=first.pk).update(is_default=True)


def _lock(user: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
