import pytest

from shop.core.models import Shop
from tests.shop import factories as make


@pytest.fixture(autouse=True)
def shop(books):
    Shop.current()
    Shop.objects.update(bank_details="Account 1", cash_on_delivery_limit=100000)
    make.free_shipping()
