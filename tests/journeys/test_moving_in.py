"""An owner uploads Shopify's orders, and their buyer finds them on a phone and in the chat."""

from playwright.sync_api import expect

from shop.accounts import emails
from shop.accounts.models import User
from shop.demo import store
from shop.jobs import services as jobs
from tests.journeys.steps import PHONE, open_chat, press
from tests.journeys.test_accessibility import serious_faults
from tests.shop.imports.files import orders


def run_jobs_until(page, words):
    while jobs.sweep():
        pass
    expect(page.get_by_text(words)).to_be_visible(timeout=30_000)


def test_past_orders_go_from_the_upload_to_the_buyers_chat(visit):
    emails.verify_main(User.objects.get(email=store.SHOPPER))
    text = orders({"Email": store.SHOPPER}, {"Name": "#1002", "Email": "", "Currency": "EUR"})
    office = visit(store.OWNER, "/admin/imports/upload/")
    office.get_by_role("link", name="Upload a file: Past orders").click()
    office.wait_for_load_state()
    file = {"name": "orders_export.csv", "mimeType": "text/csv", "buffer": text.encode()}
    office.get_by_label("CSV file").set_input_files(file)
    press(office, "Upload and preview")
    office.wait_for_url("**/change/")
    run_jobs_until(office, "only staff will see it")
    office.wait_for_load_state()
    faults = serious_faults(office, "#content")
    press(office, "Import")
    expect(office.get_by_text("The import has started")).to_be_visible()
    run_jobs_until(office, "The import is finished")
    office.get_by_role("link", name="See them").click()
    office.get_by_role("link", name="#1001").click()
    office.wait_for_url("**/1001/change/")
    faults += serious_faults(office, "#content")

    page = visit(store.SHOPPER, "/orders/1001/", viewport=PHONE)
    assert faults + serious_faults(page) == []
    widget = open_chat(page)
    widget.get_by_role("textbox").fill("show order #1001")
    widget.get_by_role("textbox").press("Enter")
    expect(widget).to_contain_text("Wool socks", timeout=30_000)
