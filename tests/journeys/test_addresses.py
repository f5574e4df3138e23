from playwright.sync_api import expect

from shop.accounts.models import Address
from shop.demo import store
from tests.journeys.steps import press


def test_the_fields_follow_the_country_and_keep_what_was_typed(phone):
    page = phone(store.SHOPPER, "/account/addresses/new/")
    page.get_by_label("Street address").fill("1 Rue Sherbrooke")
    page.get_by_label("State").select_option(label="Oregon")
    page.get_by_text("Add a company").click()
    page.get_by_label("Country").select_option("CA")
    page.get_by_label("Province").select_option(label="Quebec")
    expect(page.get_by_role("main").get_by_role("alert")).to_have_count(0)
    page.get_by_label("City").fill("Montréal")
    page.get_by_label("Postcode").fill("h3z2y7")
    page.get_by_label("Company").fill("Acme")
    press(page, "Save the address")
    expect(page.get_by_role("main")).to_contain_text("Montréal QC H3Z 2Y7")
    assert Address.objects.get(country="CA", company="Acme").line1 == "1 Rue Sherbrooke"
