from textwrap import dedent

import pytest
from django.db.models import Sum

from shop.sales.importing import BadFile, Settings, check
from shop.sales.models import Product, Variant


@pytest.fixture
def load(db, tmp_path):
    """Imports text or bytes as a file, and returns the report."""

    def load(content, **settings):
        path = tmp_path / "products.csv"
        path.write_bytes(
            dedent(content).lstrip("\n").encode() if isinstance(content, str) else content
        )
        with check(path, Settings(**settings)) as plan:
            plan.write()
        for variant in Variant.objects.annotate(moved=Sum("moves__change", default=0)):
            assert variant.moved == (variant.stock or 0)
        return plan.report

    return load


@pytest.fixture
def refuse(load):
    """Imports a bad file, checks that nothing changed, and returns the message."""

    def refuse(content, **settings):
        before = shop()
        with pytest.raises(BadFile) as caught:
            load(content, **settings)
        assert shop() == before
        return caught.value.message

    return refuse


def shop():
    """All that an import writes, without ids."""
    return {
        product.handle: {
            **{name: getattr(product, name) for name in PRODUCT},
            "categories": sorted(path(each) for each in product.categories.all()),
            "pictures": [(each.url, each.alt) for each in product.pictures.all()],
            "pictured": [v.picture and v.picture.url for v in product.variants.all()],
            "variants": [[getattr(v, name) for name in VARIANT] for v in product.variants.all()],
        }
        for product in Product.objects.prefetch_related("variants", "pictures", "categories")
    }


PRODUCT = ["name", "description", "brand", "tags", "status", "tax_class"]
VARIANT = ["options", "sku", "regular_price", "sale_price", "sale_starts", "sale_ends"]
VARIANT += ["stock", "grams", "is_active"]


def path(category):
    return f"{path(category.parent)} > {category.name}" if category.parent else category.name


def variants(*names):
    """Some fields of every variant, in the order of the shop."""
    rows = Variant.objects.select_related("product").order_by("product", "position", "pk")
    found = [tuple(getattr(each, name) for name in names) for each in rows]
    return found if len(names) > 1 else [value for (value,) in found]


def said(findings):
    return "\n".join(map(str, findings))
