"""A merchant imports a file and takes it out again, in Chromium."""

from playwright.sync_api import expect

from shop.demo import store
from shop.operations import sweeper
from tests.shop.sales.pictures.conftest import photograph
from tests.shop.sales.shelf import product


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


def test_on_a_phone_a_file_takes_variants_off_sale_only_once_replace_is_ticked(phone):
    tee = product("Plain Tee", {"options": "Size: S"}, {"options": "Size: M"})
    page = phone(store.OWNER, "/admin/sales/importjob/add/")
    content = b"handle,name,size,price\nplain-tee,Plain Tee,S,12\n"
    file = {"name": "tee.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("CSV file").set_input_files(file)
    expect(page.get_by_label("Replace")).not_to_be_checked()
    with sweeper.running():
        page.get_by_role("button", name="Upload and preview").click()
        expect(page.get_by_text("“Replace” takes them off")).to_be_visible(timeout=60_000)
        page.get_by_role("link", name="Change choices").click()
        page.get_by_label("Replace").check()
        page.get_by_role("button", name="Change choices").click()
        expect(page.get_by_text("does not list go off sale")).to_be_visible(timeout=60_000)
        page.get_by_role("button", name="Import 1 product").click()
        expect(page.locator("#live")).to_contain_text("whole file is imported", timeout=60_000)
    assert [each.is_active for each in tee.variants.all()] == [True, False]


def test_on_a_phone_an_iphones_picture_is_uploaded_and_shown_upright(phone):
    mug = product("Plain Mug")
    page = phone(store.OWNER, f"/admin/sales/product/{mug.pk}/change/")
    page.get_by_text("Add another Picture").click()
    file = {"name": "IMG_7.HEIC", "mimeType": "image/heic", "buffer": photograph("HEIF")}
    page.locator("[name=pictures-0-file]").set_input_files(file)
    page.locator("[name=_save]").click()
    page.wait_for_url("**/admin/sales/product/")
    page.goto(mug.get_absolute_url())
    expect(page.locator("#picture-1")).to_have_js_property("naturalHeight", 120)
