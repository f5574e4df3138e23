import pytest

from shop.orders.changes import Actor
from shop.orders.dispatch import tracking
from tests.shop import factories as make


@pytest.fixture
def mug(db):
    return make.variant("12.34", name="Mug", sku="MUG-1", grams=350)


@pytest.fixture
def orders(mug, books):
    """Two that are paid, for two addresses."""
    near, far = make.customer(), make.customer()
    far.addresses.update(line1="9 Elm Street", city="Boston", region="MA", postcode="02134")
    return [make.order(near, {mug: 2}), make.order(far, {mug: 1})]


@pytest.fixture
def imported(tmp_path):
    def run(text):
        path = tmp_path / "tracking.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tracking.import_tracking(path, Actor.staff(None))

    return run
