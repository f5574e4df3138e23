import pytest

from shop.core.lookups import Among
from shop.sales.models import Product, Variant
from tests.shop import factories

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_among_finds_what_in_does(count):
    for _ in range(3):
        factories.variant()
    ids = {*Product.objects.values_list("pk", flat=True)[:count]}
    for model, field in (Product, "pk"), (Variant, "product"):
        found = list(model.objects.filter(Among(field, ids)))
        assert found == list(model.objects.filter(**{f"{field}__in": ids}))
        assert len(found) == count
