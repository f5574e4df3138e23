"""A merchant imports a file and takes it out again, in Chromium."""

from playwright.sync_api import expect

from shop.project import sweeper
from shop.project.demo import store


def test_a_merchant_previews_an_import_follows_it_to_its_end_and_exports(visit):
    page = visit(store.OWNER, "/admin/sales/product/")
    page.get_by_role("link", name="Import from CSV").click()
    content = b"name,price,stock\n=Stone Mug,12.50,4\nClay Vase,30,2\n"
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("CSV file").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.locator("#live")).to_contain_text("Checking the file")

    with sweeper.running():
        expect(page.get_by_role("row", name="=Stone Mug $12.50")).to_be_visible(timeout=60_000)
        page.get_by_role("button", name="Import 2 products").click()
        expect(page.locator("#live")).to_contain_text("whole file is imported", timeout=60_000)

    page.goto("/admin/sales/product/?q=stone+mug")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export these").click()
    assert '"stone-mug","\'=Stone Mug"' in download.value.path().read_text(encoding="utf-8-sig")
