import pytest

from shop.core.models import Shop
from tests.shop import factories
from tests.shop.storefront.visitor import Visitor


@pytest.fixture
def shop(db):
    """A shop that ships within the US for 5.00, and takes bank transfers."""
    factories.shipping("5.00")
    row = Shop.current()
    row.bank_details = "Account 123"
    row.save()
    return row


@pytest.fixture
def guest(shop):
    return Visitor()


@pytest.fixture
def buyer(shop):
    """A signed-in customer, with an address and a deposit of 1,000.00."""
    return Visitor(factories.customer())


@pytest.fixture
def shirt(shop):
    """The size M of a shirt at 50.00. Its L costs 60.00."""
    medium = factories.variant("50.00", 10, name="Shirt", options=[["Size", "M"]])
    medium.large = factories.variant("60.00", 10, of=medium, options=[["Size", "L"]])
    return medium
