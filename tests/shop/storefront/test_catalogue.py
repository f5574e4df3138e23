import json
import re
from xml.etree import ElementTree

import pytest
from django.contrib.sessions.models import Session

from shop.carts.models import CartLine
from shop.content.models import Policy
from shop.reviews.models import Question, Review
from shop.sales import index
from shop.sales.models import Category, Product
from tests.shop import factories


def names(page):
    return re.findall(r'class="tile__name"[^>]*>([^<]*)', page.html)


def test_a_shop_with_no_products_says_so(guest):
    assert "Nothing is on sale yet" in guest.open("/").text
    assert "No products found" in guest.open("/products/").text


def test_search_filters_and_sorting_narrow_the_list(guest):
    factories.variant("30.00", name="Blue shirt", options=[["Size", "M"]])
    factories.variant("10.00", name="Red shirt", options=[["Size", "L"]])
    factories.variant("20.00", 0, name="Green shirt", options=[["Size", "L"]])
    factories.variant("5.00", name="Mug")

    def found(**query):
        return names(guest.open("/products/", q="shirts", sort="price", **query))

    assert found() == ["Red shirt", "Green shirt", "Blue shirt"]
    assert found(in_stock="on") == ["Red shirt", "Blue shirt"]
    assert found(min_price="15", max_price="25.00") == ["Green shirt"]
    assert found(**{"option.Size": "M"}) == ["Blue shirt"]


def test_a_chosen_option_that_nothing_has_can_still_be_unticked(guest, shirt):
    page = guest.open("/products/", **{"option.Size": "XXL"})
    form, _button = page.button("Apply filters")
    assert form.offered["option.Size"] == ["M", "L", "XXL"]
    assert form.values["option.Size"] == "XXL"


def test_a_bad_price_is_explained_and_filters_nothing(guest, shirt):
    page = guest.open("/products/", min_price="cheap")
    assert page.fault_at("min_price") == "Enter a number."
    assert names(page) == ["Shirt"]


def test_paging_keeps_the_filters(guest):
    for number in range(25):
        factories.variant(f"{number + 1}.00", name=f"Item {number}")
    first = guest.open("/products/", sort="price")
    assert "?sort=price&page=2" in first.links
    assert names(guest.open("/products/", sort="price", page=2)) == ["Item 24"]


def test_a_category_made_by_another_process_is_found_at_once(guest):
    guest.open("/")
    Category.objects.bulk_create([Category(name="Hats", slug="hats")])
    assert guest.open("/categories/hats/").status == 200
    assert guest.open("/categories/caps/").status == 404


@pytest.mark.parametrize("picture", ["", "categories/hats.png"])
def test_a_categorys_first_four_pictures_are_fetched_at_once(guest, picture):
    hats = Category.objects.create(name="Hats", slug="hats", picture=picture)
    for number in range(6):
        product = factories.variant(name=f"Hat {number}").product
        product.categories.add(hats)
        product.pictures.create(link=f"https://pictures.example/{number}.png")
    index.refresh(list(Product.objects.values_list("pk", flat=True)))
    tiles = re.findall(r'class="tile__picture"><img ([^>]*)', guest.open("/categories/hats/").html)
    assert ["lazy" in each for each in tiles] == [False] * 4 + [True] * 2


def test_an_edit_to_the_shop_shows_at_once(guest, shop, django_capture_on_commit_callbacks):
    guest.open("/")
    with django_capture_on_commit_callbacks(execute=True):
        shop.name, shop.colour = "Corner Shop", "#aa0000"
        shop.save()
    page = guest.open("/")
    assert "Corner Shop" in page.text
    assert 'href="/theme/aa0000.css"' in page.html


def test_a_product_link_from_another_shop_gains_its_slash(guest, shirt):
    page = guest.open(f"/products/{shirt.product.handle}")
    assert page.response.redirect_chain == [(shirt.product.get_absolute_url(), 301)]


def test_a_draft_has_no_page_and_no_place_in_the_sitemap(guest, shirt):
    draft = factories.variant(name="Secret").product
    Product.objects.filter(pk=draft.pk).update(status="draft")
    assert guest.open(draft.get_absolute_url()).status == 404

    def locations(path):
        root = ElementTree.fromstring(guest.open(path).html)
        return [each.text for each in root.findall(".//{*}loc")]

    (part,) = locations("/sitemap.xml")
    products = [url for url in locations(part) if re.search("/products/.", url)]
    assert products == [f"http://testserver{shirt.product.get_absolute_url()}"]


def test_structured_data_offers_each_variant(guest, shirt):
    html = guest.open(shirt.product.get_absolute_url()).html
    data = json.loads(re.search(r'ld\+json">(.*?)</script>', html)[1])
    offers = [each["offers"] for each in data["hasVariant"]]
    assert [(each["price"], each["priceCurrency"]) for each in offers] == [
        ("50.00", "USD"),
        ("60.00", "USD"),
    ]


def test_options_choose_the_variant(guest, shirt):
    guest.press(guest.open(shirt.product.get_absolute_url()), "Add to cart", option0="L")
    assert CartLine.objects.get().variant == shirt.large


def test_the_page_opens_on_a_variant_that_is_in_stock(guest):
    gone = factories.variant(in_stock=0, options=[["Size", "S"]])
    factories.variant(in_stock=2, of=gone, options=[["Size", "M"]])
    page = guest.open(gone.product.get_absolute_url())
    assert page.button("Add to cart")[0].values["option0"] == "M"
    assert "Only 2 left" in page.text


def test_a_combination_that_does_not_exist_is_refused(guest):
    one = factories.variant(options=[["Size", "S"], ["Colour", "Red"]])
    factories.variant(of=one, options=[["Size", "M"], ["Colour", "Blue"]])
    page = guest.open(one.product.get_absolute_url())
    page = guest.press(page, "Add to cart", option0="S", option1="Blue")
    assert "That combination is not available" in page.text
    assert not CartLine.objects.exists()


@pytest.mark.parametrize("options", [[], [["Size", "S"]], [["Colour", "Red"]]])
def test_variants_that_options_cannot_tell_apart_can_each_be_bought(guest, options):
    one = factories.variant(options=[["Size", "S"]])
    other = factories.variant(of=one, options=options)
    guest.add(one)
    guest.add(other)
    assert [line.variant for line in CartLine.objects.all()] == [one, other]


def test_a_guest_gets_no_session_until_something_is_written(guest, shirt):
    for path in ["/", "/products/", "/cart/", "/checkout/", "/orders/", "/orders/link/wrong/"]:
        guest.open(path)
    assert "Only 10 of Shirt (M) left" in guest.add(shirt, 11).text
    assert not Session.objects.exists()
    guest.add(shirt)
    assert Session.objects.count() == 1


def test_only_a_buyer_is_offered_a_review_and_can_change_it(buyer, shirt):
    url = shirt.product.get_absolute_url()
    assert "Write a review" not in buyer.open(url).text
    assert "once you have bought it" in buyer.forge(f"{url}review/", **{"review-rating": 5}).text
    factories.order(buyer.user, {shirt: 1})
    page = buyer.press(buyer.open(url), "Publish", {"review-rating": 4, "review-text": "Fits"})
    page = buyer.press(page, "Publish", {"review-rating": 2})
    assert list(Review.objects.values_list("rating", "text")) == [(2, "Fits")]
    buyer.press(page, "Delete it")
    assert not Review.objects.exists()


def test_an_unanswered_question_shows_only_to_its_asker(buyer, guest, shirt):
    url = shirt.product.get_absolute_url()
    page = buyer.open(url)
    for _twice in range(2):
        shown = buyer.press(page, "Send the question", {"question-text": "Does it shrink?"})
    assert Question.objects.count() == 1
    assert "Does it shrink?" in shown.text
    assert "Does it shrink?" not in guest.open(url).text


def test_favourites_are_kept_and_removed(buyer, shirt):
    buyer.press(buyer.open(shirt.product.get_absolute_url()), "Add to favourites")
    page = buyer.open("/account/favourites/")
    assert names(page) == ["Shirt"]
    assert "No favourites yet" in buyer.press(page, "Remove Shirt").text


def test_policies_are_shown_and_searched_unless_unpublished(guest):
    Policy.objects.create(title="Care", slug="care", body="## Washing\n\nWash wool by hand.")
    Policy.objects.create(title="Plan", slug="plan", body="Wool is going.", is_published=False)
    assert "<h2>Washing</h2>" in guest.open("/policies/care/").html
    assert guest.open("/policies/plan/").status == 404
    answer = guest.open("/policies/", question="how do I wash wool?").text
    assert "Wash wool by hand." in answer
    assert "Wool is going" not in answer


def test_each_filter_that_is_on_has_a_link_that_takes_off_only_that_one(guest, shirt):
    page = guest.open("/products/?q=shirt&option.Size=M&option.Size=L&max_price=70&page=1")
    chips = {
        x["aria-label"]: x["href"]
        for _tag, x in page.elements
        if "chip" in x.get("class", "").split()
    }
    assert chips == {
        "Remove the filter Up to $70.00": "/products/?q=shirt&option.Size=M&option.Size=L",
        "Remove the filter Size: M": "/products/?q=shirt&option.Size=L&max_price=70",
        "Remove the filter Size: L": "/products/?q=shirt&option.Size=M&max_price=70",
    }
