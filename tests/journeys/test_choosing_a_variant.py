"""The gallery follows the choice of a variant, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.chat import browser
from tests.journeys.steps import PHONE, open_chat, press


@pytest.mark.parametrize("scripts", [True, False])
def test_a_filtered_tile_opens_its_variant_and_the_gallery_follows_the_choice(visit, scripts):
    path = "/products/?q=everyday&option.Colour=Black&option.Size=M"
    page = visit(path=path, java_script_enabled=scripts, viewport=PHONE)

    def see(colour):
        strip = page.locator(".gallery__strip")
        strip.scroll_into_view_if_needed()
        expect(strip.get_by_alt_text(f"in {colour}")).to_be_in_viewport(ratio=0.9)

    page.get_by_role("link", name="Everyday T-Shirt").click()
    expect(page.get_by_role("radio", name="M", exact=True)).to_be_checked()
    see("black")
    for colour in ("White", "Rust", "Black"):
        page.get_by_role("radio", name=colour).check()
        see(colour.lower())


def test_the_picture_on_the_chats_card_follows_its_menu(visit):
    page = visit(viewport=PHONE)
    widget = open_chat(page)
    browser.say(page, "everyday t-shirt")
    press(widget.get_by_role("listitem").filter(has_text="Everyday T-Shirt"), "Choose")
    menu = widget.locator("[data-tool=cart_add] select")
    seen = set()
    for colour in ("White", "Rust", "Black"):
        menu.select_option(label=menu.locator("option:enabled", has_text=colour).first.inner_text())
        seen.add(widget.locator(".item--large img:visible").get_attribute("src"))
    assert len(seen) == 3
