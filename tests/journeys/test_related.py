"""Related products, at the foot of a product's page."""

from playwright.sync_api import expect

SHIRT = "/products/blue-oxford-shirt/"


def test_related_products_take_the_place_of_their_link_when_it_comes_near(visit):
    page = visit()
    page.goto(SHIRT)
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.locator(".related .tile")).to_have_count(4)
    expect(page.get_by_role("link", name="Similar products")).to_have_count(0)


def test_the_link_stays_if_they_cannot_be_fetched(visit):
    page = visit()
    page.route("**/related/", lambda route: route.fulfill(status=304), times=1)
    with page.expect_response("**/related/"):
        page.goto(SHIRT)
        page.locator("footer").scroll_into_view_if_needed()
    page.get_by_role("link", name="Similar products").click()
    expect(page.locator(".related .tile")).to_have_count(4)
