import pytest
from django.forms import inlineformset_factory
from hypothesis import given
from hypothesis import strategies as st

from shop.core.errors import Invalid
from shop.sales import options
from shop.sales.forms import VariantForm, VariantFormSet
from shop.sales.models import Product, Variant
from tests.shop import factories
from tests.shop.sales.shelf import product

STAFF = "/api/v1/staff"


@pytest.mark.parametrize(
    "value",
    [
        "S, M, L",
        "S,M",
        "38,39",
        "8,10",
        "7,8,9",
        "110,120",
        "S | M",
        "S/M/L",
        "S M L",
        "M, Fit: Slim",
    ],
)
def test_several_values_are_not_taken_for_one(value):
    with pytest.raises(Invalid, match="Add a variant for each"):
        options.parse(f"Colour: Red; Size: {value}")
    assert options.parse(f"Size: “{value}”") == [["Size", value]]


@pytest.mark.parametrize(
    "value", ["10,5", "0,75 l", "1,000 ml", "S/M", "Black/White/Red", '5" x 7"']
)
def test_one_value_needs_no_quotes(value):
    assert options.parse(f"Size: {value};") == [["Size", value]]


values = st.text(st.sampled_from('a1,;:| "'), min_size=1, max_size=8).map(str.split).map(" ".join)


@given(st.lists(values.filter(lambda v: v and '";' not in v.replace(" ", "")), max_size=3))
def test_options_come_back_from_a_form_as_they_were(values):
    pairs = [[f"Part {number}", value] for number, value in enumerate(values)]
    assert options.parse(options.as_typed(pairs)) == pairs


def test_a_new_variant_takes_the_others_spelling(db, api):
    staff = api(factories.owner())
    url = f"{STAFF}/products/{product('Shirt', {'options': 'Size: M; Fit: Slim'}).pk}/variants/"

    def add(typed):
        return staff.post(url, {"options": typed, "regular_price": "5"})

    assert add("fit: Loose; size: m").json()["options"] == "Size: M; Fit: Loose"
    assert "several values" in add("Size: S, L; Fit: Slim").text


def test_the_api_adds_an_option_to_one_variant_after_another(db, api):
    staff = api(factories.owner())
    shirt = product("Shirt", {"options": "Size: S"}, {"options": "Size: M"})
    for variant in shirt.variants.all():
        typed = f"{options.display(variant.options)}; Fit: Slim"
        changed = staff.patch(f"{STAFF}/variants/{variant.pk}/", {"options": typed}).json()
        assert (changed["options"], changed["is_active"]) == (typed, True)


@pytest.mark.parametrize(
    ("typed", "taken"),
    [(["Size: S", "Sise: M"], False), (["Size: S", ""], False), (["Fit: A", "fit: B"], True)],
)
def test_a_products_page_needs_the_same_option_names_in_all_variants(db, typed, taken):
    prices = ["regular_price", "compare_at_price", "sale_price", "sale_starts", "sale_ends"]
    formset = inlineformset_factory(
        Product, Variant, VariantForm, VariantFormSet, fields=["options", "is_active", *prices]
    )
    data = {"variants-TOTAL_FORMS": 2, "variants-INITIAL_FORMS": 0}
    for at, text in enumerate(typed):
        own = {"options": text, "regular_price": "5", "is_active": "on"}
        data |= {f"variants-{at}-{name}": value for name, value in own.items()}
    sent = formset(data, instance=Product())
    assert sent.is_valid() == taken
    assert ("same option names" in str(sent.non_form_errors())) != taken


def test_variants_that_an_import_left_unlike_can_still_be_edited(db, api):
    odd = factories.variant(of=factories.variant(), options=[["Size", "S, M"]])
    url, staff = f"{STAFF}/variants/{odd.pk}/", api(factories.owner())
    shown = staff.patch(url, {"regular_price": "7"}).json()["options"]
    assert staff.patch(url, {"options": shown}).json()["options"] == 'Size: "S, M"'
