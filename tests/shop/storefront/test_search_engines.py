import json
import re
from io import StringIO

import pytest
from django.core.management import call_command

from shop.content.models import Section
from shop.core import spreadsheets
from shop.sales import export
from shop.sales.models import Category, Product, Variant
from shop.storefront import layout
from tests.shop import factories


def tags(page):
    metas = (given for tag, given in page.elements if tag == "meta" and "content" in given)
    found = {given.get("name") or given.get("property"): given["content"] for given in metas}
    links = (given for tag, given in page.elements if given.get("rel") == "canonical")
    title = re.search("<title>(.*)</title>", page.html)[1]
    return found | {"title": title, "canonical": [each["href"] for each in links]}


def structured(page):
    return json.loads(re.search(r'ld\+json">(.*?)</script>', page.html)[1])


@pytest.fixture
def load(shop, tmp_path):
    def load(text, *options):
        (path := tmp_path / "products.csv").write_text(text)
        call_command("import_products", str(path), *options, stdout=(said := StringIO()))
        return said.getvalue()

    return load


def test_a_products_page_has_its_own_words_and_picture_for_previews(guest, shirt):
    url = shirt.product.get_absolute_url()
    shirt.product.pictures.create(file="products/shirt.jpg")
    Product.objects.update(description="<p>Soft.</p>")
    plain = tags(guest.open(url, variant=shirt.large.pk))
    assert plain["og:image"] == "http://testserver/media/products/shirt.jpg"
    assert (plain["description"], plain["product:price:amount"]) == ("Soft.", "60.00")
    assert plain["canonical"] == [plain["og:url"]] == [f"http://testserver{url}"]

    Product.objects.update(seo_title="Linen shirt | Shopclerk", seo_description='A "fine" <shirt>')
    own = tags(guest.open(url))
    assert own["title"] == "Linen shirt · Shopclerk"
    assert own["description"] == own["og:description"] == 'A "fine" <shirt>'


def test_a_category_has_its_own_words_and_one_address_for_each_page(guest):
    Category.objects.create(name="Hats", slug="hats", seo_title="Warm hats", seo_description="All.")
    found = tags(guest.open("/categories/hats/", sort="price", page=2))
    assert (found["title"], found["description"]) == ("Warm hats · Shopclerk", "All.")
    assert found["canonical"] == ["http://testserver/categories/hats/?page=2"]
    assert tags(guest.open("/products/", q="hat"))["robots"] == "noindex"


def test_the_home_page_is_described_by_its_first_section(guest, shop):
    shop.name = "Tom & Co"
    shop.save()
    assert tags(guest.open("/"))["description"] == "Browse and buy from Tom & Co."
    Section.objects.create(kind="hero", text="<p>Hats &amp; caps</p>", picture="shop/hero.jpg")
    layout.forget()
    found = tags(guest.open("/"))
    assert found["description"] == "Hats & caps"
    assert found["og:image"] == "http://testserver/media/shop/hero.jpg"


def test_variants_are_a_group_in_which_each_has_its_own_id(guest, shirt):
    Variant.objects.update(sku="SAME", compare_at_price=5500)
    group = structured(guest.open(shirt.product.get_absolute_url()))
    assert (group["@type"], group["variesBy"]) == ("ProductGroup", ["https://schema.org/size"])
    medium, large = group["hasVariant"]
    assert [medium["sku"], large["sku"], large["size"]] == [str(shirt.pk), str(shirt.large.pk), "L"]
    assert medium["offers"]["priceSpecification"]["price"] == "55.00"
    assert "priceSpecification" not in large["offers"]

    alone = structured(guest.open(factories.variant(sku="A 1").product.get_absolute_url()))
    assert (alone["@type"], alone["sku"], alone["offers"]["price"]) == ("Product", "A-1", "50.00")


def test_shopifys_columns_come_along_and_survive_an_export(load):
    google = ["Google product category", "Gender", "Age group", "Condition", "MPN"]
    header = ",".join(f"Google Shopping / {name}" for name in google)
    said = load(
        f"Handle,Title,Variant Price,SEO Title,SEO Description,{header}\n"
        f"hat,Hat,5,=A hat,{'long ' * 300},173,Women's,Adult (13+ years old),mint,007\n"
    )
    assert "It is cut to 1000" in said
    assert "Google knows only: new, refurbished, used" in said
    names = ["seo_title", "google_category", "gender", "age_group", "condition", "variants__mpn"]
    stored = ("=A hat", "173", "female", "adult", "", "007")
    assert Product.objects.values_list(*names).get() == stored

    load("handle,name,seo title\nhat,Hat,\n")
    assert Product.objects.get().seo_title == "=A hat"
    exported = b"".join(spreadsheets.encode(export.products(Product.objects.all()))).decode()
    load("handle,name,seo title,gender,mpn,price\nhat,Hat,,,,5\n", "--replace")
    assert Product.objects.values_list("seo_title", "gender").get() == ("", "")
    load(exported)
    assert Product.objects.values_list(*names).get() == stored


def test_yoasts_and_rank_maths_columns_come_along_with_their_variables_filled_in(load):
    said = load(
        "Type,Name,Regular price,Meta: _yoast_wpseo_title,Meta: rank_math_title,"
        "Meta: rank_math_description\n"
        "simple,Cap,5,Buy %%title%% %%page%% %%sep%% %%sitename%%,Other,100% wool &amp; 5% off\n"
        "simple,Hat,5,,%title% %sep% %sitename%,%excerpt%\n"
    )
    assert list(Product.objects.order_by("name").values_list("seo_title", "seo_description")) == [
        ("Buy Cap", "100% wool & 5% off"),
        ("", ""),
    ]
    assert "only WordPress can fill in" in said
