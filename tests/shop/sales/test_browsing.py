from datetime import timedelta
from random import Random

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.core.errors import Invalid, NotFound
from shop.sales import browsing, services, stock
from shop.sales.browsing import Sort
from shop.sales.models import Picture, Product, Variant
from shop.sales.search import fulltext, products
from tests.shop.sales.shelf import category, names, page, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

DAY = timedelta(days=1)
NOW = timezone.now()


@pytest.mark.parametrize("sort", Sort)
@pytest.mark.parametrize("q", ["", "lamp"])
def test_drafts_and_products_with_no_active_variant_never_show(q, sort):
    product("Desk Lamp")
    product("Draft Lamp", status="draft")
    product("Retired Lamp", {"is_active": False})
    withdrawn = product("Withdrawn Lamp")
    Product.objects.filter(pk=withdrawn.pk).update(status="draft")  # the index is not told

    assert names(q, sort=sort) == ["Desk Lamp"]


def test_an_inactive_variant_lends_no_price_option_or_word():
    hidden = {"options": "Colour: Red", "regular_price": 100, "sku": "OLD-1", "is_active": False}
    lamp = product("Lamp", {"options": "Colour: Blue"}, hidden)

    [row] = page().rows
    assert (row.price, row.variant) == (1000, lamp.variants.first().pk)
    assert names("red") == names("OLD-1") == names(options={"Colour": ["Red"]}) == []
    assert page().facets() == browsing.detail(pk=lamp.pk).options == {"Colour": ["Blue"]}


def test_a_draft_has_no_detail():
    draft = product("Lamp", status="draft")
    for which in ({"pk": draft.pk}, {"handle": "lamp"}, {"handle": "\0"}, {"pk": 10**30}):
        with pytest.raises(NotFound):
            browsing.detail(**which)


def test_a_timed_sale_moves_price_filter_and_order_with_no_write(monkeypatch):
    sale = {"sale_price": 500, "sale_starts": NOW + DAY, "sale_ends": NOW + 2 * DAY}
    product("Timed", {"regular_price": 3000, **sale})
    product("Steady", 2000)

    def shelf(at):
        monkeypatch.setattr(timezone, "now", lambda: at)
        rows = [(row.name, row.price, row.regular_price) for row in page(sort="price").rows]
        assert names("is anything on sale?") == names(on_sale=True) == names(max_price=1000)
        return rows, names(max_price=1000)

    regular = ([("Steady", 2000, None), ("Timed", 3000, None)], [])
    assert shelf(NOW + DAY - timedelta(microseconds=1)) == regular
    assert shelf(NOW + DAY) == ([("Timed", 500, 3000), ("Steady", 2000, None)], ["Timed"])
    assert shelf(NOW + 2 * DAY) == regular


@pytest.mark.parametrize("many", [1, 1000])
def test_on_sale_finds_the_running_sales_whether_they_are_few_or_many(monkeypatch, many):
    monkeypatch.setattr(fulltext, "MANY", many)
    now, day = timezone.now(), timedelta(days=1)
    product("Now", {"sale_price": 5, "sale_starts": now - day, "sale_ends": now + day})
    product("Always", {"sale_price": 6})
    product("Over", {"sale_price": 5, "sale_ends": now - day})
    product("Soon", {"sale_price": 5, "sale_starts": now + day})
    product("Never")
    for sort in ("newest", "price", "name"):
        assert sorted(names(on_sale=True, sort=sort)) == ["Always", "Now"]


def test_price_options_and_stock_must_hold_for_one_variant():
    product(
        "Shirt",
        {"options": "Size: M; Colour: Red", "regular_price": 1000, "stock": 0},
        {"options": "Size: L; Colour: Blue", "regular_price": 3000, "stock": 1},
    )

    assert names(options={"size": ["m"], "COLOUR": ["red", "green"]}) == ["Shirt"]
    assert names(options={"Size": ["M"], "Colour": ["Blue"]}) == []
    assert names(options={"Size": ["M"]}, in_stock=True) == []
    assert names(min_price=1500, max_price=2500) == []
    [row] = page(options={"Size": ["L"]}).rows
    assert (row.price, row.max_price, row.variant) == (3000, 3000, None)


def test_stock_is_read_live_and_untracked_counts_as_in_stock():
    product("Untracked")
    tracked = product("Tracked", {"stock": 1})
    stock.count({tracked.variants.get().pk: 0})

    assert names(in_stock=True) == ["Untracked"]
    assert [row.in_stock for row in page().rows] == [False, True]


def test_a_category_includes_its_descendants_and_follows_a_move():
    home, garden = category("Home"), category("Garden")
    lighting = category("Lighting", home)
    product("Lantern", categories=[category("Lamps", lighting)])
    assert (names(category="home"), names(category="garden")) == (["Lantern"], [])

    services.change_category(lighting.pk, {"parent": garden})
    assert (names(category="home"), names(category="garden")) == ([], ["Lantern"])


@pytest.mark.parametrize(
    "filters",
    [
        {"category": "nowhere"},
        {"category": "a\0"},
        {"q": "a" * 501},
        {"options": {"Size": list(map(str, range(51)))}},
    ],
)
def test_a_filter_that_cannot_be_met_is_refused_by_name(filters):
    with pytest.raises(Invalid) as refusal:
        page(**filters)
    assert refusal.value.field == next(iter(filters))


def test_names_sort_without_regard_to_case_or_accents():
    for name in ["zest", "Éclair", "a b", "Fig", "aa", "Date"]:
        product(name)
    assert names(sort="name") == ["a b", "aa", "Date", "Éclair", "Fig", "zest"]


def test_a_row_shows_the_first_picture():
    lamp = product("Lamp")
    Picture.objects.create(product=lamp, link="https://pictures.example/b.jpg", position=2)
    Picture.objects.create(product=lamp, file="products/a b.jpg", position=1)
    services.change_product(lamp.pk, {})
    assert page().rows[0].picture == "/media/products/a%20b.jpg"


def test_facets_offer_the_other_values_of_a_chosen_option_in_natural_order():
    sizes = [{"options": f"Size: {size}"} for size in ("XL", "S", "10", "M", "9")]
    product("Shirt", *sizes)
    product("Slim Shirt", {"options": "size: s; Fit: Slim", "regular_price": 4000})
    product("Kettle", {"options": "Colour: Red", "regular_price": 9000})

    facets = page("shirt", options={"Size": ["S"]}).facets()

    assert facets == {"Size": ["S", "M", "XL", "9", "10"], "Fit": ["Slim"]}


def test_a_page_past_the_end_does_not_turn_to_near_misses():
    product("Blue Shirt")
    product("Red Shirt")
    product("Green Shirt")
    product("Pink Hat")

    assert names("blue shirt", offset=1, limit=1) == []
    assert names("pink shirt", offset=1, limit=1) == ["Red Shirt"]


@pytest.mark.parametrize("size", [1, 50])
def test_queries_do_not_grow_with_the_page(size, django_assert_num_queries):
    for number in range(size):
        product(f"Lamp {number}", {"options": "Size: S"}, {"options": "Size: M"})

    with django_assert_num_queries(2):
        listed = page(limit=50)
    with django_assert_num_queries(1):
        listed.facets()
    with django_assert_num_queries(9):
        assert len(names("I need a lmap", in_stock=True, max_price=5000, limit=50)) == size


PRICES = st.integers(1, 6)
MOMENTS = st.sampled_from([None, NOW - DAY, NOW + DAY])
VARIANTS = st.dictionaries(
    st.sampled_from("SML"),
    st.fixed_dictionaries(
        {
            "regular_price": PRICES,
            "sale_price": st.none() | PRICES,
            "sale_starts": MOMENTS,
            "sale_ends": MOMENTS,
            "stock": st.sampled_from([None, 0, 1]),
            "is_active": st.sampled_from([True, True, False]),
        }
    ),
    min_size=1,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    catalogue=st.lists(st.tuples(st.sampled_from(["Cup", "Mug"]), VARIANTS), max_size=6),
    q=st.sampled_from(["", "mug"]),
    low=st.none() | PRICES,
    high=st.none() | PRICES,
    sizes=st.lists(st.sampled_from("SML"), max_size=2),
    in_stock=st.booleans(),
    many=st.sampled_from([1, 1000]),
)
def test_every_order_pages_through_what_a_plain_loop_finds(
    monkeypatch, catalogue, q, low, high, sizes, in_stock, many
):
    # At 1, nothing is rare and few matches are ranked, as in a large catalogue.
    monkeypatch.setattr(products, "SHORTLIST", many)
    monkeypatch.setattr(fulltext, "MANY", many)
    with transaction.atomic():
        expected = []
        for name, variants in catalogue:
            made = services.create_product({"name": name}, [])
            prices = []
            for size, fields in variants.items():
                variant = Variant.objects.create(product=made, options=[["Size", size]], **fields)
                fits = variant.is_active and size in (sizes or "SML")
                if fits and (low or 0) <= variant.price <= (high or 9):
                    prices += [variant.price] if variant.in_stock or not in_stock else []
            services.change_product(made.pk, {})
            if prices and q in name.lower():
                expected.append((made.pk, name, min(prices)))

        filters = {"min_price": low, "max_price": high, "in_stock": in_stock}
        for sort, key in {
            "newest": lambda row: -row[0],
            "name": lambda row: (row[1], row[0]),
            "price": lambda row: (row[2], row[0]),
            "-price": lambda row: (-row[2], -row[0]),
        }.items():
            first = page(q, sort, 0, 3, options={"Size": sizes}, **filters)
            rows = first.rows + page(q, sort, 3, 3, options={"Size": sizes}, **filters).rows
            assert [(row.id, row.name, row.price) for row in rows] == sorted(expected, key=key)
            assert first.has_next == (len(expected) > 3)
            assert first.count() == min(len(expected), many)
        transaction.set_rollback(True)


def test_matches_beyond_the_shortlist_are_all_found_once(monkeypatch):
    random = Random(1)

    def words():
        return " ".join(random.choices(["oak", "pine", "lamp", "mug"], k=random.randint(1, 3)))

    made = {
        product(name, {"stock": stock}).pk: (set(name.split()), stock)
        for name, stock in ((words(), random.randint(0, 1)) for _ in range(30))
    }
    monkeypatch.setattr(products, "SHORTLIST", 3)
    for q, fits in {
        "lamp": lambda has: "lamp" in has,
        "oak lamps": lambda has: {"oak", "lamp"} <= has,
        "lamp without oak": lambda has: "lamp" in has and "oak" not in has,
    }.items():
        for in_stock in (False, True):
            pages = [page(q, "relevance", at, 4, in_stock=in_stock) for at in range(0, 32, 4)]
            found = [row.id for each in pages for row in each.rows]
            wanted = [pk for pk, (has, stock) in made.items() if fits(has) and stock >= in_stock]
            assert (sorted(found), pages[0].count()) == (wanted, len(wanted))


def test_given_ids_keep_their_order():
    first, second, third = (product(name).pk for name in ("A", "B", "C"))
    assert names(ids=[second, third, first]) == ["B", "C", "A"]
    assert names(ids=[]) == []
