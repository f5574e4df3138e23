import pytest

from shop.sales.models import Product
from tests.shop import factories
from tests.shop.sales.shelf import category, names, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

STAFF = "/api/v1/staff"


@pytest.fixture
def staff(api):
    return api(factories.owner())


def test_a_product_is_created_whole_and_once(staff):
    body = {
        "name": "Linen Shirt",
        "description": "Cool<script>x()</script>",
        "categories": [category("Tops").pk],
        "variants": [{"options": "Size: M", "regular_price": "19.99", "stock": 4}],
        "images": ["https://pictures.example/shirt.jpg"],
    }
    made, again = (
        staff.post(f"{STAFF}/products/", body, HTTP_IDEMPOTENCY_KEY="k") for _ in range(2)
    )

    assert (made.status_code, made.json()) == (201, again.json())
    assert (made.json()["description"], made.json()["variants"][0]["stock"]) == ("Cool", 4)
    [row] = staff.get("/api/v1/products/?q=tops").json()["results"]
    assert (row["price"], row["image"]) == ("19.99", body["images"][0])


@pytest.mark.parametrize(
    "fault",
    [
        {"variants": []},
        {"variants": [{"regular_price": "1"}, {"regular_price": "2"}]},
        {"variants": [{"regular_price": "1", "options": "Large"}]},
        {"variants": [{"regular_price": "1", "options": None}]},
        {"variants": [{"regular_price": "1", "stock": 2**31}]},
        {"categories": [999]},
        {"images": ["javascript:x()"]},
    ],
)
def test_a_bad_product_leaves_nothing_behind(staff, fault):
    body = {"name": "Mug", "variants": [{"regular_price": "1"}]} | fault
    assert staff.post(f"{STAFF}/products/", body).status_code == 400
    assert not Product.objects.exists()


def test_a_change_touches_only_what_it_names(staff):
    sized = {"options": "Size: M", "stock": 3}
    mug = product("Mug", sized, brand="Harbour", categories=[category("Kitchen")], status="draft")
    variant = mug.variants.get()

    staff.patch(f"{STAFF}/products/{mug.pk}/", {"status": "active"})
    sale = {"sale_price": "8", "sale_ends": "2999-01-01T00:00:00Z"}
    changed = staff.patch(f"{STAFF}/variants/{variant.pk}/", sale).json()

    assert (changed["price"], changed["options"], changed["stock"]) == ("8.00", "Size: M", 3)
    assert names("harbour", category="kitchen", max_price=800) == ["Mug"]

    ended = staff.patch(f"{STAFF}/variants/{variant.pk}/", {"sale_price": None}).json()
    assert (ended["price"], ended["sale_ends"]) == ("10.00", None)


def test_a_variant_is_added_unless_it_has_a_twin(staff):
    url = f"{STAFF}/products/{product('Mug', {'options': 'Colour: Red'}).pk}/variants/"
    body = {"options": "Colour: Green", "regular_price": "11"}

    assert staff.post(url, body).status_code == 201
    assert staff.post(url, body).json()["errors"][0]["code"] == "variants_alike"
    assert names("green mug") == ["Mug"]


def test_a_count_goes_into_the_ledger(staff):
    variant = product("Mug", {"stock": 3}).variants.get()
    counted = staff.put(f"{STAFF}/variants/{variant.pk}/stock/", {"stock": 10, "note": "Delivery"})
    assert counted.json()["stock"] == 10
    assert variant.moves.values_list("change", "note").last() == (7, "Delivery")


def test_the_list_has_drafts_and_finds_low_stock(staff):
    product("Draft Mug", {"stock": 9, "sku": "MG-1"}, status="draft")
    product("Kettle", {"stock": 1})
    product("Teapot")

    def found(query):
        return [row["name"] for row in staff.get(f"{STAFF}/products/?{query}").json()["results"]]

    assert found("q=mugs") == found("q=mg-1") == found("status=draft") == ["Draft Mug"]
    assert found("max_stock=1") == ["Kettle"]


def test_categories_are_made_and_moved_but_never_in_a_circle(staff):
    home = staff.post(f"{STAFF}/categories/", {"name": "Home"}).json()
    lamps = staff.post(f"{STAFF}/categories/", {"name": "Lamps", "parent": home["id"]}).json()

    circle = staff.patch(f"{STAFF}/categories/{home['id']}/", {"parent": lamps["id"]})
    moved = staff.patch(f"{STAFF}/categories/{lamps['id']}/", {"parent": None})

    assert circle.json()["errors"][0]["code"] == "category_cycle"
    assert (lamps["parent"], moved.json()["parent"]) == (home["id"], None)


@pytest.mark.parametrize(
    "line",
    [
        "get products/999/",
        "patch products/999/",
        "post products/999/variants/",
        "patch variants/999/",
        f"put variants/{10**30}/stock/",
        "patch categories/999/",
    ],
)
def test_an_unknown_id_is_not_found(staff, line):
    method, path = line.split()
    body = {"regular_price": "1", "stock": 1}
    assert getattr(staff, method)(f"{STAFF}/{path}", body).status_code == 404


def test_a_variant_takes_a_picture_by_its_address_and_only_a_new_link_adds_one(staff):
    tee = product("Tee", {"options": "Colour: Black"})
    tee.pictures.create(file="products/black.png")
    record, url = f"{STAFF}/products/{tee.pk}/", f"{STAFF}/variants/{tee.variants.get().pk}/"
    (stored,), link = staff.get(record).json()["images"], "https://pictures.example/tee.jpg"

    for image in (stored, link, stored, link):
        assert staff.patch(url, {"image": image}).json()["image"] == image
    assert staff.patch(url, {"image": "javascript:x()"}).status_code == 400
    assert staff.patch(url, {"sku": "T"}).json()["image"] == link
    assert staff.patch(url, {"image": ""}).json()["image"] == ""
    assert staff.get(record).json()["images"] == [stored, link]
