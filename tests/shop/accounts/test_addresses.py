import pytest

from shop.accounts import services
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = pytest.mark.django_db


def defaults(user):
    return list(user.addresses.filter(is_default=True).values_list("city", flat=True))


def test_an_address_book_always_has_one_default():
    user = make.customer()
    second = services.save_address(user, make.ADDRESS | {"city": "Salem"})
    assert defaults(user) == ["Portland"]
    services.save_address(user, {"is_default": True}, second.pk)
    assert defaults(user) == ["Salem"]
    services.save_address(user, {"is_default": False}, second.pk)
    assert len(defaults(user)) == 1
    services.delete_address(user, second.pk)
    assert defaults(user) == ["Portland"]


def test_another_customers_address_cannot_be_changed():
    theirs = make.customer().addresses.get()
    with refused("not_found"):
        services.save_address(make.customer(), {"city": "Salem"}, theirs.pk)
