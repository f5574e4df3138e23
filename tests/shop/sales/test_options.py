import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.core.errors import Invalid
from shop.sales import options
from tests.shop import factories
from tests.shop.sales.shelf import product

STAFF = "/api/v1/staff"


@pytest.mark.parametrize(
    "value",
    ["S, M, L", "S,M", "38,39", "7,8,9", "110,120", "S | M", "S/M/L", "S M L", "M, Fit: Slim"],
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


def test_a_new_variant_takes_the_others_spelling_and_needs_their_option_names(db, api):
    staff = api(factories.owner())
    url = f"{STAFF}/products/{product('Shirt', {'options': 'Size: M; Fit: Slim'}).pk}/variants/"

    def add(typed):
        return staff.post(url, {"options": typed, "regular_price": "5"})

    assert add("fit: Loose; size: m").json()["options"] == "Size: M; Fit: Loose"
    assert "several values" in add("Size: S, L; Fit: Slim").text
    for odd in ("Size: L", "Sise: L; Fit: Slim", ""):
        assert "same option names" in add(odd).text


def test_variants_that_an_import_left_unlike_can_still_be_edited(db, api):
    odd = factories.variant(of=factories.variant(), options=[["Size", "S, M"]])
    url, staff = f"{STAFF}/variants/{odd.pk}/", api(factories.owner())
    shown = staff.patch(url, {"regular_price": "7"}).json()["options"]
    assert staff.patch(url, {"options": shown}).json()["options"] == 'Size: "S, M"'
