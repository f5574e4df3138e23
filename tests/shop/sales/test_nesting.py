import pytest
from django.forms import modelform_factory

from shop.core.errors import Invalid
from shop.sales import nesting, services
from shop.sales.forms import ProductForm
from shop.sales.models import Product

TOO_DEEP = {
    "blocks": "<div>" * 190_000,
    "closed": "<div>" * 257 + "</div>" * 257,
    "lists": "<UL class='a'><li>" * 300,
    "self-closed": "<div/>" * 300,
    "other ends": "<blockquote></div>" * 300,
    "ends in comments": "<div><!-- </div> -->" * 300,
    "ends in attributes": '<div title="></div>">' * 300,
    "copied into each paragraph": "".join(f"<b id={n}>" for n in range(200)) + "<p>x" * 10_000,
}
TOO_MUCH = {
    "misnested": "<span><div></span></div>" * 41_000,
    "attributes": "<p " + " ".join(f"a{n}" for n in range(130_000)) + ">",
    "attributes run together": "<p " + "".join(f'a{n}=""' for n in range(2_000)) + ">",
}
ORDINARY = {
    "at the limit": "<div>" * 256 + "</div>" * 256,
    "long": "<p>Soft <b>wool</b><br><img src=a></p>" * 6_000,
    "picture inside": f'<img src="data:image/png;base64,{"a/b=" * 100_000}">',
    "ends left out": "<ul>" + "<li>Wool" * 1000 + "</ul><table>" + "<tr><td>S<td>M" * 1000,
    "crossed": "<b><i>Wool</b></i>" * 1000,
    "drawing": "<svg>" + "<path d='M0 0'/>" * 1000 + "</svg>",
    "no tags": "a < b " * 100_000,
}


@pytest.mark.parametrize("kind", TOO_DEEP)
def test_deep_nesting_is_refused(kind):
    with pytest.raises(Invalid, match="nested too deeply"):
        nesting.check(TOO_DEEP[kind])


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_html_that_would_keep_the_sanitiser_busy_is_refused(kind):
    with pytest.raises(Invalid, match="too many tags or attributes"):
        nesting.check(TOO_MUCH[kind])


@pytest.mark.parametrize("kind", ORDINARY)
def test_long_or_careless_html_is_taken(kind):
    assert nesting.check(ORDINARY[kind]) is None


def test_a_typed_description_has_the_same_limit(db):
    fields = {"name": "Mug", "description": "<div>" * 300}
    with pytest.raises(Invalid) as refusal:
        services.create_product(fields, [{"regular_price": 500}])
    assert refusal.value.field == "description"
    assert not Product.objects.exists()

    form = modelform_factory(Product, ProductForm, fields=list(fields))(fields)
    assert "nested too deeply" in form.errors["description"][0]
