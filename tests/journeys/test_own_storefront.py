"""The owner writes and measures in the admin, and a shopper sees it."""

from playwright.sync_api import expect

from shop.content.models import Analytics, Look, Page, Section
from shop.demo import store
from tests.journeys.steps import PHONE, open_chat
from tests.journeys.test_accessibility import serious_faults
from tests.shop.sales.pictures.conftest import image

STATS = "https://stats.example"
#: As the services' scripts do: it reports the page, and each link that is clicked.
TRACKER = """
const report = (what) => fetch(`%s/?${what}`, { mode: "no-cors" });
document.addEventListener("click", (event) => event.target.href && report(event.target.href), true);
report(window.site);
"""


def test_a_page_written_with_a_picture_opens_again_in_the_editor_and_is_accessible(visit):
    photo = {"name": "us.png", "mimeType": "image/png", "buffer": image((900, 600))}
    owner = visit(store.OWNER, "/admin/content/page/add/")
    owner.locator("#id_title").press_sequentially("Our workshop")
    owner.locator("trix-editor").press_sequentially("Since 1998.")
    with owner.expect_file_chooser() as choosing:
        owner.get_by_role("button", name="Picture", exact=True).click()
    choosing.value.set_files(photo)
    owner.locator("trix-editor img[src^='/media/']").click()
    owner.locator("trix-editor textarea").first.fill("The <bench>")
    owner.keyboard.press("Enter")
    owner.locator("#id_picture").set_input_files(photo)
    with owner.expect_navigation():
        owner.locator("[name=_continue]").click()
    written = Page.objects.get(handle="our-workshop")

    expect(owner.locator("trix-editor figcaption")).to_have_text("The <bench>")
    owner.locator("trix-editor").press("Control+Home")
    owner.keyboard.type("Here. ")
    with owner.expect_navigation():
        owner.locator("[name=_save]").click()
    assert Page.objects.get(pk=written.pk).body == written.body.replace("Since", "Here. Since")

    Section.objects.filter(kind="hero").update(picture=written.picture, picture_place="behind")
    Look.objects.update(background="cool", footer="coloured")
    written.save()
    guest, faults = visit(viewport=PHONE), []
    for path in ("/", "/pages/contact/", written.get_absolute_url()):
        guest.goto(path)
        faults += serious_faults(guest)
        assert guest.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
    assert faults == []
    expect(guest.get_by_alt_text("The <bench>")).to_be_visible()


def test_analytics_run_under_the_policy_and_do_not_hear_of_a_link_in_the_chat(visit):
    code = f'<script>window.site = "own"</script><script async src="{STATS}/a.js"></script>'
    page, heard = visit(path="/orders/find/", also=[STATS]), []
    Analytics.objects.create(pk=1, code=code)

    def answer(route):
        heard.append(route.request.url.removeprefix(STATS))
        route.fulfill(body=TRACKER % STATS, content_type="text/javascript")

    page.route(f"{STATS}/**", answer)
    page.route("/*/secret/", lambda route: route.fulfill(status=204))
    with page.expect_response(f"{STATS}/?own"):
        page.goto("/")
    open_chat(page)
    for holder in ("#clerk-name", "h1"):
        link = f'<a href="/{holder.strip("#")}/secret/">Pay</a>'
        page.locator(holder).evaluate("(node, html) => node.innerHTML = html", link)
    with page.expect_request("**/clerk-name/secret/"):
        page.locator("#clerk-name a").click()
    with page.expect_response(lambda reply: reply.url.startswith(STATS)):
        page.locator("h1 a").click()

    assert [each.split("/")[-3] for each in heard[2:]] == ["h1"]
