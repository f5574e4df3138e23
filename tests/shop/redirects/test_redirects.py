from io import StringIO
from urllib.parse import quote, urljoin, urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.content.models import Page, Policy
from shop.core.errors import Invalid
from shop.redirects import addresses
from shop.redirects.addresses import Address
from shop.redirects.models import Redirect
from shop.sales import services
from shop.sales.models import Category, Product
from tests.shop import factories


@pytest.fixture
def hat(db):
    product = factories.variant(name="Hat").product
    fields = {"handle": "hat", "brand": "Big Top", "tags": "warm, wool blend", "source": "id:77"}
    return services.change_product(product.pk, fields)


@pytest.fixture
def load(db, tmp_path):
    def load(*rows, header="Redirect from,Redirect to"):
        (path := tmp_path / "redirects.csv").write_text("\n".join([header, *rows, ""]))
        call_command("import_redirects", str(path), stdout=(said := StringIO()))
        return said.getvalue()

    return load


def lead(client, *paths):
    """Where each goes in one step, or its status."""
    replies = {path: client.get(path) for path in paths}
    return {k: v["Location"] if v.status_code == 301 else v.status_code for k, v in replies.items()}


def test_the_usual_addresses_of_shopify_and_woocommerce_lead_to_their_pages(client, hat):
    men, women = (Category.objects.create(name=x, slug=x.lower()) for x in ("Men", "Women"))
    Category.objects.create(name="Shirts", slug="shirts", parent=men)
    Category.objects.create(name="Shirts", slug="women-shirts", parent=women)
    Category.objects.create(name="Café", slug="café")
    Policy.objects.create(title="Returns", slug="returns", body="Yes.")
    Page.objects.create(title="About", handle="about")
    Page.objects.create(title="Questions", handle="faq", is_published=False)
    expected = {
        "/products/hat?variant=40123456789012": "/products/hat/?variant=40123456789012",
        "/Products/HAT/": "/products/hat/",
        "/collections/x/products/hat?utm_source=a": "/products/hat/?utm_source=a",
        "/fr-ca/products/hat": "/products/hat/",
        "/collections": "/products/",
        "/collections/all?sort_by=price-descending": "/products/?sort=-price",
        "/collections/men": "/categories/men/",
        "/collections/men/sale?page=2": "/categories/men/?page=2",
        "/collections/cafe": "/categories/caf%C3%A9/",
        "/collections/big-top": "/products/?q=big+top",
        "/collections/vendors?q=Big%20Top": "/products/?q=Big+Top",
        "/search?q=a%26b&type=product": "/products/?q=a%26b",
        "/policies/refund-policy": "/policies/returns/",
        "/pages/returns": "/policies/returns/",
        **dict.fromkeys(["/pages/about", "/pages/about-us", "/About/"], "/pages/about/"),
        **dict.fromkeys(["/pages/contact", "/contact-us/"], "/pages/contact/"),
        "/faqs/": 404,
        "/account/login": "/accounts/login/",
        "/account/register": "/accounts/signup/",
        "/account/recover": "/accounts/password/reset/",
        "/account/addresses": "/account/addresses/",
        "/55123/orders/abc123": "/orders/find/",
        "/product/hat/": "/products/hat/",
        "/shop/men/shirts/hat/": "/products/hat/",
        "/shop/page/2/?orderby=date": "/products/?sort=newest",
        "/product-category/men/shirts/": "/categories/shirts/",
        "/product-category/women/shirts/page/3/": "/categories/women-shirts/",
        "/product-category/women/shirts-women/": "/categories/women-shirts/",
        "/product-tag/wool-blend/": "/products/?q=wool+blend",
        "/refund_returns/": "/policies/returns/",
        "/my-account/": "/account/",
        "/my-account/view-order/12/": "/orders/",
        "/my-account/lost-password/": "/accounts/password/reset/",
        "/?s=hat&post_type=product": "/products/?q=hat",
        "/?post_type=product&p=77": "/products/hat/",
        "/?product_cat=men": "/categories/men/",
        "/sitemap_index.xml": "/sitemap.xml",
        **dict.fromkeys(["/collections/wool", "/product/cap/", "/products/cap/", "/x/y"], 404),
        **dict.fromkeys(["/policies/privacy-policy/", "/product/%00", "/" + "en/" * 900], 404),
        **dict.fromkeys(["/?utm_source=a", "/?p=1", "/?product=cap", "/?p=%00"], 200),
    }
    assert lead(client, *expected) == expected
    ends = {each for each in expected.values() if isinstance(each, str)}
    assert {client.get(each, follow=True).status_code for each in ends} == {200}


def test_an_old_address_matches_however_it_is_written(client, hat, load):
    load(
        "https://old.example/Caf%C3%A9/Menu/,https://www.old.example/products/hat#top",
        "/index.php?route=item&id=5,products/hat?variant=1",
        "/index.php,/cart",
        "/?page_id=9,/cart/",
        "www.old.example/50%25 off.html,/cart/",
        "/away,https://elsewhere.example/a?b=1",
    )
    expected = {
        "/café/menu": "/products/hat/#top",
        "/CAF%C3%89/menu/?gclid=1": "/products/hat/?gclid=1#top",
        "/index.php?id=5&utm_medium=x&route=item": "/products/hat/?variant=1&utm_medium=x",
        "/index.php?id=6": "/cart/?id=6",
        "/?page_id=9&ref=x": "/cart/?ref=x",
        "/50%25%20off.html": "/cart/",
        "/away?secret=1": "https://elsewhere.example/a?b=1",
    }
    assert lead(client, *expected) == expected
    assert client.post("/away").status_code == 404


def test_a_chain_is_one_step_and_a_page_that_exists_wins(client, hat, load):
    load("/a,/b", "/b,/collections/x/products/cap", "/products/cap,/products/hat", "/c,/to-come")
    load("/products/hat,/cart/")
    expected = dict.fromkeys(["/a", "/product/cap/", "/products/hat"], "/products/hat/")
    expected |= {"/products/hat/": 200, "/c": "/to-come", "/to-come": 404}
    assert lead(client, *expected) == expected
    with CaptureQueriesContext(connection) as queries:
        lead(client, "/", "/products/hat/")
    assert not [each for each in queries if "redirect" in each["sql"]]


def test_a_missing_upload_is_missing_unless_it_has_a_redirect(client, hat, load):
    load("/media/hat.pdf,/products/hat/")
    expected = {"/media/hat.pdf": "/products/hat/", "/media/cap.png": 404}
    assert lead(client, *expected) == expected


def test_a_loop_that_no_file_shows_is_a_missing_page(client, load):
    load("/products/cap,/collections/x/products/cap")
    assert lead(client, "/products/cap/") == {"/products/cap/": 404}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["/a,/b", "/B/,/a"], 'Rows 3, 4, column "Redirect to": It leads back to itself'),
        (["/a,/b", "/A,/c"], "Row 3 sends this address elsewhere"),
        (["/a,javascript:alert(1)"], 'Row 3, column "Redirect to": Give a path'),
        (["/a,/\\evil.example"], "Give a path"),
        (["/a,"], 'Row 3, column "Redirect to"'),
        ([f"/{'é' * 1500},/b"], "Shorten it"),
    ],
)
def test_a_file_with_a_fault_changes_nothing(load, rows, said):
    with pytest.raises(CommandError, match=said):
        load("/good,/cart/", *rows)
    assert not Redirect.objects.exists()


def test_importing_again_updates_and_says_what_it_skips(load):
    load("/a,/b", "/c,/d")
    said = load("/a,/e", "/c,/d", "/,/x", "/same,/same/", "/blog/*,/", header="source,target")
    assert dict(Redirect.objects.values_list("source", "target")) == {"/a": "/e", "/c": "/d"}
    assert all(words in said for words in ("home page", "same address", "Patterns"))


def test_each_former_handle_leads_to_the_page_until_it_is_a_draft(client, hat):
    for handle in ("cap", "hat", "bonnet", "béret"):
        services.change_product(hat.pk, {"handle": handle})
    old = ["/products/hat/", "/products/cap", "/collections/x/products/bonnet"]
    assert lead(client, *old) == dict.fromkeys(old, "/products/b%C3%A9ret/")

    services.change_product(factories.variant().product_id, {"handle": "bonnet"})
    assert lead(client, *old)["/products/cap"] == "/products/b%C3%A9ret/"
    Product.objects.filter(pk=hat.pk).update(status="draft")
    assert lead(client, old[0]) == {old[0]: 404}


def test_a_category_a_page_and_a_policy_leave_a_redirect_too(client, db):
    category = services.save_category(Category(name="Hats"))
    services.change_category(category.pk, {"name": "Caps", "slug": "caps"})
    policy = Policy.objects.create(title="Care", slug="care", body="Gently.")
    page = Page.objects.create(title="Team", handle="team")
    policy.slug, page.handle = "washing", "people"
    policy.save(), page.save()
    expected = dict.fromkeys(["/categories/hats/", "/collections/hats"], "/categories/caps/")
    expected["/policies/care/"] = "/policies/washing/"
    expected["/pages/team"] = "/pages/people/"
    assert lead(client, *expected) == expected


def test_the_admin_tidies_an_address_and_refuses_a_repeat_or_a_loop(client, db):
    client.force_login(factories.owner())

    def add(source, target):
        sent = {"source": source, "target": target}
        return client.post("/admin/redirects/redirect/add/", sent, follow=True).text

    assert "no page at /b yet" in add("https://old.example/A/", "/b")
    assert "already exists" in add("/a", "/c")
    assert "leads back to itself" in add("/b", "/a")
    assert list(Redirect.objects.values_list("source", "target")) == [("/a", "/b")]


def test_no_address_that_a_visitor_makes_up_leaves_the_site(client, hat):
    for path in ["//evil.example", "/%5Cevil.example", "/%2Fevil.example", "/%09/evil.example"]:
        for whole in (path, f"/product{path}", f"{path}/products/hat", f"/search?q={path}"):
            reply = client.get("/", PATH_INFO=whole) if whole[1] == "/" else client.get(whole)
            led = urljoin("http://testserver/", reply.get("Location", "").replace("\\", "/"))
            assert urlsplit(led).netloc == "testserver"


@settings(derandomize=True, max_examples=150)
@given(st.text("aB/é%2 ?&=#.:\\", max_size=12))
def test_a_stored_address_is_stable_and_a_path_stays_on_the_site(text):
    try:
        source, target = addresses.source(f"/x{text}"), addresses.target(f"/.{text}")
    except Invalid:
        return
    assert addresses.source(source) == source == Address.of(quote(source, "/?&=%+")).key
    assert not urlsplit(str(Address.of(target))).netloc


def test_an_import_names_the_rows_that_lead_to_no_page(load, hat):
    fine = ["/a,/products/hat", "/b,/a", "/c,/collections/all", "/d,https://elsewhere.example/"]
    said = load(*fine, "/e,/pages/gone", "/f,/products/cap")
    assert said.count("There is no page") == 2
    assert "no page at /pages/gone" in said and "no page at /products/cap" in said
