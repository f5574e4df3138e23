"""The gallery follows the choice of a variant, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.journeys.steps import PHONE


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
