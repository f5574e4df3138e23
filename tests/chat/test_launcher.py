"""The chat's button is there before the chat is."""

from playwright.sync_api import expect

from tests.chat.browser import open_page


def test_the_chat_waits_for_the_pages_pictures_but_an_early_press_opens_it(
    chromium, server, theatre, transactional_db
):
    with open_page(chromium, server.url) as page:
        asked, held = [], []
        page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
        page.route("**/slow.png", lambda route: held.append(route))
        page.clock.install(time=0)
        page.clock.pause_at(1000)
        page.add_init_script(
            "addEventListener('DOMContentLoaded', () => new Image().src = '/slow.png')"
        )
        page.goto("/", wait_until="domcontentloaded")
        expect(page.locator(".clerk-launcher")).to_be_visible()
        assert "launcher.js" in asked and not {"widget.js", "cards.css"} & set(asked)

        page.locator(".clerk-launcher").click()
        expect(page.get_by_text("No AI model is answering", exact=True)).to_be_visible()
        assert asked.count("widget.js") == asked.count("cards.css") == 1
        held[0].fulfill(status=204)
    server.wait_until_idle()
