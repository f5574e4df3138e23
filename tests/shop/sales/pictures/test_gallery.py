import pytest

from shop.sales.models import Picture, Variant
from shop.sales.pictures.gallery import Gallery

ALTS = ["Tartan scarf, M", "Scarf in tan", "Long scarf in Tan", "Écru", ""]
GALLERY = Gallery([Picture(pk=pk, alt=alt) for pk, alt in enumerate(ALTS)])


@pytest.mark.parametrize(
    ("values", "own", "shown"),
    [
        (["Tan"], 4, 4),
        (["Tan", "M"], None, 1),
        (["Tan", "Long"], None, 2),
        (["ecru"], None, 3),
        (["Navy", "---"], None, 0),
        ([], None, 0),
    ],
)
def test_a_variant_shows_its_own_picture_or_one_that_names_it_or_the_first(values, own, shown):
    variant = Variant(options=[["Option", value] for value in values], picture_id=own)

    assert GALLERY.of(variant).pk == shown


def test_a_product_may_have_no_picture():
    assert Gallery([]).url(Variant()) == ""
