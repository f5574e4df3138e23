"""A list offers only the filters that suit its products."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.sales import facets, options


def suiting(*products):
    """Each product is its category, and its variants' options as typed."""
    return facets.suiting(
        (pk, category, json.dumps(options.parse(typed)))
        for pk, (category, *variants) in enumerate(products)
        for typed in variants or [""]
    )


def sized(category, *sizes):
    return (category, *(f"Size: {each}" for each in sizes))


@pytest.mark.parametrize("is_sorted_into_categories", [True, False])
def test_a_size_that_means_something_else_for_each_product_is_no_filter(is_sorted_into_categories):
    sizes = {"Tops": "XL", "Pots": "3 cup", "Vases": "12 cm", "Shoes": "42"}
    products = [
        (kind if is_sorted_into_categories else "", f"Size: {size}; Colour: {colour}")
        for kind, size in sizes.items()
        for colour in ("Red", "Blue")
    ]
    assert suiting(*products) == {"Colour": ["Blue", "Red"]}


def test_a_few_odd_products_add_no_values_to_the_others_scale():
    clothes = [sized(kind, "M", "2XL") for kind in ("Tops", "Tops", "Coats", "Coats")]
    assert suiting(*clothes, sized("Socks", "36-40")) == {"Size": ["M", "2XL"]}
    skis = [sized("Skis", "160cm")] * 4
    assert suiting(*skis, sized("Boots", "9")) == {"Size": ["160cm"]}


def test_one_kind_of_product_keeps_all_its_sizes_in_their_order():
    adults = sized("Jackets", "XLarge", "Small/Medium", "Large", "XSmall")
    found = suiting(adults, adults, sized("Jackets", "12", "8"), sized("Jackets", "10"))
    assert found == {"Size": ["XSmall", "Small/Medium", "Large", "XLarge", "8", "10", "12"]}


def test_an_option_that_few_products_have_is_no_filter():
    pen = ("Desk", "Nib: Fine", "Nib: Broad")
    assert suiting(pen, ("Desk",), ("Desk",)) == {}
    assert suiting(pen, pen, *[("Desk",)] * 7) == {}
    assert suiting(pen, pen, *[("Desk",)] * 6) == {"Nib": ["Broad", "Fine"]}


def test_of_too_many_values_those_that_products_share_are_offered():
    rare = [("Hats", f"Colour: A shade {n}") for n in range(facets.MAX_VALUES)]
    shared = [
        ("Hats", "Colour: White", "Colour: black"),
        ("Hats", "Colour: White", "colour: Black"),
    ]
    assert suiting(*rare, *shared) == {"Colour": ["black", "White"]}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "A", "B", "C"]),
            st.sampled_from(["S", "M", "1 l", "2 l", "9", "10"]),
        ),
        min_size=3,
        max_size=12,
    )
)
def test_sizes_of_two_scales_come_together_only_from_one_category(products):
    offered = set(suiting(*(sized(*each) for each in products)).get("Size", []))
    assert offered <= {size for _category, size in products}
    is_one_scale = any(offered <= each for each in ({"S", "M"}, {"1 l", "2 l"}, {"9", "10"}))
    own = ({size for category, size in products if category == each} for each in "ABC")
    assert is_one_scale or any(offered <= each for each in own)
