"""Every form, sent as a browser would: twice, late, or after someone else's."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from html.parser import HTMLParser

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.utils import timezone

from shop.core.admin_forms import uploads
from shop.core.admin_forms.saving import SafeSaving
from shop.core.errors import ShopError
from shop.core.models import KeptUpload, Shop
from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.pricing.models import ShippingZone
from shop.sales import services
from shop.sales.models import Picture, Product, Variant
from tests.shop import factories as make
from tests.shop.sales.shelf import category, product
from tests.shop.sales.test_admin import picture

pytestmark = pytest.mark.postgres

MUG = {"name": "Mug", "variants-0-regular_price": "5"}


class Page(HTMLParser):
    """The last form of a response."""

    def __init__(self, client, response):
        super().__init__()
        self.client, self.response, self.text = client, response, response.text
        self.url, self.values, self.box = response.request["PATH_INFO"], {}, None
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name, kind = given.get("name"), given.get("type")
        if tag in ("select", "textarea"):
            self.values[name or ""] = self.box = []
        elif tag == "option" and "selected" in given:
            self.box.append(given["value"])
        elif tag == "input" and name and kind not in ("submit", "file"):
            sent = [given.get("value", "on" if kind == "checkbox" else "")]
            ticked = kind not in ("checkbox", "radio") or "checked" in given
            self.values[name] = self.values.get(name, []) + (sent if ticked else [])

    def handle_data(self, data):
        if self.lasttag == "textarea" and self.box == []:
            self.box.append(data.removeprefix("\n").replace("\n", "\r\n"))

    def save(self, edits=None):
        return Page(self.client, self.client.post(self.url, self.values | (edits or {})))

    @property
    def saved(self):
        return self.response.status_code == 302


def url(row):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/"


@pytest.fixture
def tab(office):
    return lambda at: Page(office, office.get(at if isinstance(at, str) else url(at)))


def test_every_form_in_the_admin_saves_safely(rf, owner):
    request = rf.get("/")
    request.user = owner
    for each in admin.site._registry.values():
        has_form = each.has_change_permission(request) and each.get_form(request).base_fields
        if has_form and each.opts.label != "chat.Conversation":
            assert isinstance(each, SafeSaving), each


def test_two_tabs_each_keep_their_own_change_and_stock_sold_meanwhile(tab):
    variant, home = make.variant(in_stock=5), category("Home")
    first, second = tab(variant.product), tab(variant.product)
    edits = {
        "variants-0-regular_price": "60",
        "variants-0-sale_ends_0": "2090-01-02",
        "variants-0-sale_ends_1": "03:04",
        "description": "One\r\n\r\nTwo",
        "categories": [home.pk],
        "status": "draft",
    }
    make.order(make.customer(), {variant: 2})
    assert first.save(edits | {"variants-0-is_active": []}).saved
    before = Variant.objects.values().get(), Product.objects.values().get()

    assert second.save({"brand": "Flax"}).saved

    assert (before[0]["regular_price"], before[0]["stock"], before[0]["is_active"]) == (6000, 3, 0)
    assert Variant.objects.values().get() == before[0]
    assert Product.objects.values().get() == before[1] | {"brand": "Flax"}
    assert list(variant.product.categories.all()) == [home]


@pytest.mark.parametrize(
    ("row", "one", "other"),
    [
        (lambda: make.coupon("A", percent=5), {"percent": "7.5"}, {"total_limit": "3"}),
        (lambda: make.tax("5"), {"country": "DE", "on_shipping": []}, {"percent": "19%"}),
        (lambda: make.shipping().zone, {"countries": ["FR", "DE"]}, {"methods-0-price": "9"}),
        (Shop.current, {"address": "1 Road\r\nTown"}, {"return_days": "60"}),
        (make.customer, {"is_active": []}, {"name": "Pat"}),
        (lambda: Group.objects.create(name="A"), {"name": "B"}, {}),
        (lambda: "/admin/chat/clerk/1/change/", {"name": "Bo"}, {"greeting": "Hi"}),
    ],
)
def test_a_stale_page_undoes_nothing(tab, row, one, other):
    row = row()
    if isinstance(row, str):
        tab(row).save()
    first, second = tab(row), tab(row)
    assert first.save(one).saved
    changed = {name: tab(row).values.get(name) for name in one}
    assert changed != {name: second.values.get(name) for name in one}

    assert second.save(other).saved

    assert {name: tab(row).values.get(name) for name in one} == changed
    assert all(tab(row).values[name] != first.values[name] for name in other)


def test_the_second_to_change_a_field_is_told_and_loses_nothing(tab):
    mug = product("Mug")
    first, second = tab(mug), tab(mug)
    first.save({"variants-0-regular_price": "60", "brand": "Flax"})

    told = second.save({"variants-0-regular_price": "70", "variants-0-sale_price": "80"})
    assert "Regular price changed to 60.00" in told.text
    assert (told.values["variants-0-regular_price"], told.values["brand"]) == (["70"], ["Flax"])
    assert Variant.objects.get().price == 6000

    assert told.save({"variants-0-sale_price": ""}).saved
    assert (Variant.objects.get().price, Product.objects.get().brand) == (7000, "Flax")


def test_a_stale_address_form_undoes_nothing(tab):
    order = make.order(make.customer(), {make.variant(): 1})
    first, second = (tab(f"/admin/orders/order/{order.pk}/do/address/") for _ in range(2))
    first.save({"line1": "2 New Road", "city": "Salem"})

    told = second.save({"name": "Pat Buyer", "city": "Bend"})
    assert "changed to Salem" in told.text
    assert told.save().saved

    order.refresh_from_db()
    assert (order.name, order.line1, order.city) == ("Pat Buyer", "2 New Road", "Bend")


def test_a_deleted_row_stays_deleted_and_comes_back_only_if_it_was_edited(tab):
    shirt = product("Shirt", *({"options": f"Size: {size}"} for size in "SML"))
    page = tab(shirt)
    shirt.variants.exclude(pk=shirt.variants.last().pk).delete()
    services.add_variant(shirt.pk, {"options": [["Size", "XL"]], "regular_price": 1})

    told = page.save({"variants-1-sku": "EM", "variants-2-sku": "EL"})
    assert told.text.count("Someone deleted this") == 1
    assert told.save().saved
    assert {each.label: each.sku for each in shirt.variants.all()} == {
        "M": "EM",
        "L": "EL",
        "XL": "",
    }


def test_a_row_that_cannot_be_deleted_says_so(tab):
    variant = make.variant()
    make.order(make.customer(), {variant: 1})
    assert "protected" in tab(variant.product).save({"variants-0-DELETE": "on"}).text


def test_a_new_row_sent_twice_is_added_once_and_a_changed_one_asks(tab):
    page = tab("/admin/sales/product/add/")
    assert page.save(MUG).saved and page.save(MUG).saved
    assert Product.objects.count() == 1

    asked = page.save(MUG | {"name": "Cup"})
    assert ("sent before" in asked.text, Product.objects.count()) == (True, 1)
    assert (asked.save().saved, Product.objects.count()) == (True, 2)


def test_an_inline_row_sent_twice_is_added_once(tab):
    page = tab(make.shipping().zone)
    more = {"methods-TOTAL_FORMS": "2", "methods-1-name": "Express"}
    for _ in range(2):
        assert page.save(more | {"methods-1-price": "9", "methods-1-per_kg": "0"}).saved
    assert ShippingZone.objects.get().methods.count() == 2


def test_two_sends_at_once_add_one_product(transactional_db, tab, signed_in):
    page = tab("/admin/sales/product/add/")

    def send(_):
        client = Client()
        client.cookies = page.client.cookies.copy()
        try:
            return client.post(page.url, page.values | MUG).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(send, range(2))) == [302, 302]
    assert Product.objects.count() == 1


def test_an_action_sent_again_with_other_values_asks_first(tab):
    user = make.customer("0")
    page = tab(f"/admin/accounts/user/{user.pk}/do/adjust/")
    page.save({"amount": "3", "reason": "Sorry"})
    asked = page.save({"amount": "5", "reason": "Sorry"})
    assert deposits.balance(user) == 300
    assert (asked.save().saved, deposits.balance(user)) == (True, 800)


def test_a_refusal_while_saving_shows_the_form_again(tab, monkeypatch):
    def refuse(row):
        raise ShopError("slug_taken", "That is taken.")

    monkeypatch.setattr(services, "store_product", refuse)
    told = tab("/admin/sales/product/add/").save(MUG)
    assert ("That is taken." in told.text, told.values["name"]) == (True, ["Mug"])


def test_a_chosen_logo_waits_through_errors_and_only_for_its_sender(tab, signed_in):
    told = tab(Shop.current()).save({"logo": picture("sign.png"), "email": "no"}).save()
    assert KeptUpload.objects.count() == 1

    other = signed_in(make.owner()).post(told.url, told.values | {"email": ""})
    assert ("Choose it again" in other.text, bool(Shop.current().logo)) == (True, False)
    assert told.save({"email": ""}).saved
    assert Shop.current().logo.width == 64

    KeptUpload.objects.update(created=timezone.now() - timedelta(days=2))
    uploads.forget_old()
    assert not KeptUpload.objects.exists()


def test_a_kept_picture_can_be_left_out(tab):
    link = {"pictures-0-link": "https://pictures.example/a.png", "pictures-0-position": "0"}
    chosen = {"pictures-TOTAL_FORMS": "1", "pictures-0-file": picture()}
    told = tab("/admin/sales/product/add/").save(link | chosen)
    [box] = [name for name in told.values if "-kept-" in name]
    assert told.save(MUG | {box: []}).saved
    assert not Picture.objects.get().file


@pytest.mark.parametrize("signed_in_again", [False, True])
def test_a_form_sent_after_the_session_ended_waits_for_its_author(
    owner, signed_in, signed_in_again
):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    page = Page(client, client.get("/admin/coupons/coupon/add/"))
    client.logout()
    if signed_in_again:
        client.force_login(owner)
    onward = page.save({"code": "LATE", "kind": "free_shipping"}).response.url
    assert "LATE" not in signed_in(make.owner()).get(onward).text

    client.force_login(owner)
    shown = Page(client, client.get(onward)).save()
    assert (shown.values["code"], Coupon.objects.count()) == (["LATE"], 0)
    assert (shown.save().saved, Coupon.objects.get().code) == (True, "LATE")


def test_nothing_is_kept_for_a_stranger(db, client):
    client.post("/admin/coupons/coupon/add/", {"code": "A", "drawn_for": "made up"})
    assert not KeptUpload.objects.exists()
