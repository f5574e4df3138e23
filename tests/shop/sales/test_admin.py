"""The admin's pages, posted back as a browser would post them."""

from html.parser import HTMLParser
from io import BytesIO

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from shop.core.pictures import checks
from shop.sales.forms import VariantFormSet
from shop.sales.models import Category, Picture, Product, StockMove, Variant
from tests.shop import factories
from tests.shop.sales.shelf import category, names, page, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


class Form(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.values = {}
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        kind = given.get("type")
        if tag == "select":
            self.select = given.get("name")
        elif tag == "option" and "selected" in given:
            self.values[self.select] = given["value"]
        elif kind == "radio":
            self.values |= {given["name"]: given.get("value", "")} if "checked" in given else {}
        elif tag == "input" and "name" in given and kind not in ("submit", "file"):
            ticked = "on" if "checked" in given else ""
            self.values[given["name"]] = ticked if kind == "checkbox" else given.get("value", "")


@pytest.fixture
def admin(client):
    client.force_login(factories.owner())
    return client


def open_form(admin, row=None):
    """Draws the page now, and returns a function that saves it later with some edits."""
    url = f"/admin/sales/product/{row.pk}/change/" if row else "/admin/sales/product/add/"
    drawn = admin.get(url)

    def save(edits, shown=drawn):
        return admin.post(url, Form(shown).values | edits)

    return save


def picture(name="photo.png", kind="PNG", keep=None):
    data = BytesIO()
    Image.effect_noise((64, 64), 50).save(data, kind)
    return SimpleUploadedFile(name, data.getvalue()[:keep])


def test_a_product_made_in_the_admin_is_on_sale_and_counted(admin):
    response = open_form(admin)(
        {
            "name": "Linen Shirt",
            "description": "<p>Cool</p><script>x()</script>",
            "variants-0-options": " Size:M ;Colour: Blue; ",
            "variants-0-regular_price": "19.99",
            "variants-0-counted": "7",
            "pictures-TOTAL_FORMS": "1",
            "pictures-0-file": picture(),
            "pictures-0-position": "0",
        }
    )

    assert response.status_code == 302
    variant = Variant.objects.get()
    assert variant.options == [["Size", "M"], ["Colour", "Blue"]]
    assert (variant.price, variant.stock, variant.moves.get().change) == (1999, 7, 7)
    assert (variant.product.handle, variant.product.description) == ("linen-shirt", "<p>Cool</p>")
    assert page("blue shirts").rows[0].picture.startswith("/media/products/photo")


def test_a_sale_made_while_the_form_was_open_survives_a_price_edit(admin):
    variant = factories.variant(in_stock=5)
    save = open_form(admin, variant.product)
    factories.order(factories.customer(), {variant: 2})

    assert save({"variants-0-regular_price": "60.00"}).status_code == 302

    variant.refresh_from_db()
    assert (variant.price, variant.stock) == (6000, 3)
    assert names(min_price=6000) == [variant.product.name]


def test_a_count_typed_over_a_sale_is_refused_once(admin):
    variant = factories.variant(in_stock=5)
    save = open_form(admin, variant.product)
    factories.order(factories.customer(), {variant: 2})

    refusal = save({"variants-0-counted": "15"})
    assert "Stock changed to 3" in refusal.text
    assert Variant.objects.get().stock == 3

    assert save({"variants-0-counted": "13"}, refusal).status_code == 302
    assert Variant.objects.get().stock == sum(StockMove.objects.values_list("change", flat=True))
    assert Variant.objects.get().stock == 13


def test_a_count_may_equal_the_stock_that_the_form_first_showed(admin):
    variant = factories.variant(in_stock=5)
    save = open_form(admin, variant.product)
    factories.order(factories.customer(), {variant: 2})
    save({"variants-0-counted": "5"}, save({"variants-0-counted": "15"}))
    assert Variant.objects.get().stock == 5


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"variants-1-options": "size: s"}, "same options"),
        ({"variants-1-options": "Large"}, "a name and a value"),
        ({"variants-1-sale_price": "10.00"}, "below the regular price"),
        ({"variants-1-regular_price": "1.999"}, "decimal places"),
        ({"variants-1-counted": "-1"}, "That leaves 1 owed"),
        ({"variants-1-grams": "3000000000"}, "less than or equal to"),
    ],
)
def test_a_bad_variant_is_explained_and_nothing_is_saved(admin, edits, message):
    shirt = product("Shirt", {"options": "Size: S"}, {"options": "Size: M"})
    assert message in open_form(admin, shirt)({"name": "Renamed", **edits}).text
    assert names() == ["Shirt"]


def test_an_imported_value_with_a_semicolon_survives_other_edits(admin):
    variant = factories.variant(options=[["Set", "Cup; saucer"]])
    assert open_form(admin, variant.product)({"variants-0-sku": "CUP"}).status_code == 302
    assert Variant.objects.values_list("sku", "options").get() == ("CUP", [["Set", "Cup; saucer"]])


@pytest.mark.parametrize(
    "bad",
    [
        lambda: {"file": SimpleUploadedFile("a.svg", b"<svg onload='x()'/>")},
        lambda: {"file": SimpleUploadedFile("a.png", b"<html>")},
        lambda: {"file": picture("a.html")},
        lambda: {"file": picture("a.png", "TIFF")},
        lambda: {"file": picture("a.jpg", "JPEG", keep=900)},
        lambda: {"link": "ftp://pictures.example/a.png"},
        lambda: {"alt": "Neither a file nor a link"},
    ],
)
def test_only_a_picture_that_browsers_draw_is_kept(admin, bad):
    fields = {f"pictures-0-{name}": value for name, value in {"position": "0", **bad()}.items()}
    response = open_form(admin, product("Mug"))({"pictures-TOTAL_FORMS": "1", **fields})
    assert response.context["errors"]
    assert not Picture.objects.exists()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_PIXELS"])
def test_an_oversized_picture_is_refused(admin, monkeypatch, limit):
    monkeypatch.setattr(checks, limit, 1000)
    fields = {"pictures-TOTAL_FORMS": "1", "pictures-0-file": picture(), "pictures-0-position": "0"}
    assert "at most 20 MB" in open_form(admin, product("Mug"))(fields).text


def test_a_category_cannot_be_given_its_own_child_as_parent(admin):
    home = category("Home")
    fields = {"name": "Home", "slug": "home", "parent": category("Lamps", home).pk}
    assert "inside itself" in admin.post(f"/admin/sales/category/{home.pk}/change/", fields).text


def test_only_what_was_never_sold_can_be_deleted(admin):
    sold, unsold = factories.variant(), factories.variant()
    factories.order(factories.customer(), {sold: 1})
    for variant in (sold, unsold):
        admin.post(f"/admin/sales/product/{variant.product_id}/delete/", {"post": "yes"})
    assert list(Product.objects.all()) == [sold.product]


def test_deleting_a_category_never_widens_a_coupon(admin):
    named, spare = category("Lamps"), category("Spare")
    product("Lantern", categories=[named, spare])
    factories.coupon("LAMPS", percent=50, categories=[named])
    for each in (named, spare):
        admin.post(f"/admin/sales/category/{each.pk}/delete/", {"post": "yes"})
    assert (list(Category.objects.all()), names("spare")) == ([named], [])


def test_the_list_finds_drafts_and_publishes_them(admin):
    draft = product("<b>Mug</b>", {"sku": "MG-1"}, status="draft")
    product("Kettle")

    listed = admin.get("/admin/sales/product/?q=mg-1").text
    assert "&lt;b&gt;Mug" in listed
    assert "Kettle" not in listed

    admin.post("/admin/sales/product/", {"action": "publish", "_selected_action": draft.pk})
    assert names("mug") == ["<b>Mug</b>"]


def test_the_ledger_can_be_read_but_not_changed(admin):
    move = factories.variant(in_stock=5).moves.get()
    assert "+5" in admin.get("/admin/sales/stockmove/").text
    for page_name in ("add", f"{move.pk}/change", f"{move.pk}/delete"):
        assert admin.post(f"/admin/sales/stockmove/{page_name}/").status_code == 403


def test_staff_who_may_only_look_see_options_and_stock(client):
    variant = factories.variant(in_stock=4321, options=[["Size", "M"]])
    viewer = factories.customer(is_staff=True)
    viewer.user_permissions.set(
        Permission.objects.filter(codename__in=["view_product", "view_variant", "view_picture"])
    )
    client.force_login(viewer)

    shown = client.get(f"/admin/sales/product/{variant.product_id}/change/").text
    assert all(text in shown for text in ("4321", "Size: M", "$50.00"))


def test_many_variants_are_edited_a_page_at_a_time(admin, monkeypatch):
    monkeypatch.setattr(VariantFormSet, "PAGE", 2)
    made = product("Shoe", *({"options": f"Size: {size}"} for size in range(36, 41)))
    url = f"/admin/sales/product/{made.pk}/change/?variants=2"
    drawn = admin.get(url)
    values = Form(drawn).values
    assert [values.get(f"variants-{n}-options") for n in range(3)] == ["Size: 38", "Size: 39", None]
    assert "?variants=3#variants-group" in drawn.text and ">40 …<" in drawn.text

    # Someone else deletes one from the first page, which moves the others up.
    made.variants.first().delete()
    assert admin.post(url, values | {"variants-0-options": "Size: 40"}).status_code == 200
    assert admin.post(url, values | {"variants-0-regular_price": "7.00"}).status_code == 302
    prices = {each.label: each.regular_price for each in made.variants.all()}
    assert prices == {"37": 1000, "38": 700, "39": 1000, "40": 1000}


def test_a_variant_takes_one_of_its_products_pictures_and_outlives_it(admin):
    tee, mug = product("Tee", {"options": "Colour: Black"}), product("Mug")
    _first, own, foreign = (
        each.pictures.create(link=f"https://pictures.example/{n}.png")
        for n, each in enumerate([tee, tee, mug])
    )

    assert open_form(admin, tee)({"variants-0-picture": foreign.pk}).status_code == 200
    open_before = open_form(admin, tee)
    assert open_form(admin, tee)({"variants-0-picture": own.pk}).status_code == 302
    assert open_before({"name": "Shirt"}).status_code == 302
    assert tee.variants.get().picture == own

    assert open_form(admin, tee)({"pictures-1-DELETE": "on"}).status_code == 302
    assert tee.variants.get().picture is None
