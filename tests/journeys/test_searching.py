"""The search box's suggestions, by keyboard and by touch, and a search that finds nothing."""

import re

from playwright.sync_api import expect

from shop.demo import store
from tests.chat.browser import say as tell
from tests.journeys.steps import open_chat
from tests.journeys.test_accessibility import serious_faults
from tests.scripted_model import call, say


def search_box(page):
    return page.get_by_role("combobox", name="Search the shop"), page.get_by_role("listbox")


def test_the_keyboard_walks_the_suggestions_and_a_screen_reader_is_told(visit):
    page = visit()
    box, options = search_box(page)
    box.press_sequentially("oxf")
    expect(options.get_by_role("option")).to_have_text(["oxford", re.compile(r"Oxford Shirt .*\$")])
    expect(box).to_have_attribute("aria-expanded", "true")
    expect(page.locator(".search [aria-live]")).to_have_text("2 suggestions")
    box.press("ArrowUp")
    chosen = options.get_by_role("option", selected=True)
    expect(box).to_have_attribute("aria-activedescendant", chosen.get_attribute("id"))
    assert serious_faults(page, ".header") == []

    box.press("Escape")
    expect(options).to_be_hidden()
    expect(box).to_have_value("oxf")
    box.press("ArrowDown")
    expect(options).to_be_visible()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        box.press(key)
    expect(page).to_have_url("/products/blue-oxford-shirt/")

    box.fill("mug")
    expect(options).to_be_visible()
    box.press("Enter")
    expect(page).to_have_url("/products/?q=mug")


def test_quick_typing_asks_once_and_a_late_answer_is_never_shown(visit):
    page, held = visit(), []
    box, options = search_box(page)
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    page.route("**/suggestions/*", lambda route: held.append(route))
    for typed in ("oxf", "teap"):
        box.clear()
        box.press_sequentially(typed)
        with page.expect_request(f"**/suggestions/?q={typed}"):
            page.clock.run_for(1000)
    page.wait_for_timeout(100)
    early, late = held
    late.continue_()
    expect(options).to_contain_text("Teapot")
    early.fulfill(body='<a role="option">Oxford</a>')
    page.wait_for_timeout(200)
    assert "Teapot" in options.inner_text()


def test_a_tap_opens_a_suggestion_and_a_short_screen_scrolls_them(phone):
    page = phone()
    box, options = search_box(page)
    page.get_by_role("button", name="Search").tap()
    expect(box).to_be_focused()
    page.set_viewport_size({"width": 360, "height": 340})
    box.fill("sh")
    expect(options).to_be_in_viewport(ratio=1)
    assert serious_faults(page, ".header") == []
    options.get_by_role("option", name="Blue Oxford Shirt").tap()
    expect(page).to_have_url("/products/blue-oxford-shirt/")


def test_without_scripts_the_box_is_a_plain_search(visit):
    page = visit(java_script_enabled=False)
    page.get_by_role("searchbox").fill("mug")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Stoneware Mug")).to_be_visible()


def test_what_the_clerk_did_not_find_leads_the_owner_to_a_synonym(visit, model):
    model.script(call("products_list", q="cagoule"), say("We have none."))
    shopper = visit()
    widget = open_chat(shopper)
    tell(shopper, "Do you have a cagoule?")
    expect(widget).to_contain_text("We have none.")

    owner = visit(store.OWNER, "/admin/")
    owner.get_by_role("row", name="cagoule").get_by_role("link", name="Add a synonym").click()
    words = owner.get_by_role("textbox", name="Words")
    words.fill(f"{words.input_value()} rain jacket")
    words.press("Enter")
    expect(owner).to_have_url("/admin/sales/synonyms/")
    shopper.goto("/products/?q=cagoule")
    expect(shopper.locator(".tile").first).to_contain_text("Harbour Rain Jacket")
