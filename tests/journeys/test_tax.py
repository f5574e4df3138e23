"""An owner sets up tax for the EU and Canada, and a business buys under reverse charge."""

from playwright.sync_api import expect

from shop.core.models import Shop
from tests.journeys.steps import press
from tests.shop import factories as make
from tests.shop.orders.test_taxes import FIRM, NUMBER

RATES = (
    b"Country code;State code;Rate %;Tax name;Priority;Tax class\n"
    b"DE;;19;VAT;1;\nDE;;7;VAT;1;reduced-rate\nFR;;20;VAT;1;\nCA;;5;GST;1;\nCA;QC;9,975;QST;2;\n"
)


def test_an_owner_imports_rates_and_accepts_a_vat_number(visit, phone):
    Shop.objects.update(country="DE", tax_number="DE136695976", prices_include_tax=True)
    make.shipping("6.00", countries=["DE", "FR", "CA"])
    make.variant(tax_class="reduced-rate")
    buyer, lamp = make.customer(), make.variant("60.00")
    buyer.addresses.update(**FIRM)
    page = visit(make.owner().email, "/admin/pricing/taxrate/")
    page.get_by_role("link", name="Import from CSV").click()
    for text, answer in ((RATES + b"XX;;5;;1;\n", "Row 7"), (RATES, "5 new")):
        file = {"name": "rates.csv", "mimeType": "text/csv", "buffer": text}
        page.locator("#id_file").set_input_files(file)
        press(page, "Import")
        expect(page.locator("body")).to_contain_text(answer)

    page.goto("/admin/pricing/taxexemption/")
    page.get_by_role("link", name="Accept").click()
    page.locator("[name=_save]").click()
    expect(page.locator("#result_list")).to_contain_text(f"Reverse charge for {NUMBER}")

    order = make.order(buyer, {lamp: 1})
    paper = phone(buyer.email, order.documents.get().get_absolute_url())
    expect(paper.locator(".document")).to_contain_text("Reverse charge")
    assert paper.evaluate("document.documentElement.scrollWidth <= innerWidth")
