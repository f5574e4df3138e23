import csv
from decimal import Decimal

import pytest
from django.utils.html import strip_tags

from shop.accounts.models import Address
from shop.core.models import Shop
from shop.operations import audit
from shop.orders import amendments, reports
from shop.orders.models import DocumentLine
from shop.pricing.policies import Tax, TaxRates
from shop.pricing.tables import TaxTable
from shop.pricing.tax import parts
from shop.refunds import decisions, requests
from shop.refunds.cancellations import Credit, refund
from tests.shop import factories as make
from tests.shop.staff import in_role
from tests.shop.trade import by_customer, by_staff, line_ids

pytestmark = [pytest.mark.django_db, pytest.mark.postgres, pytest.mark.usefixtures("books")]

NUMBER, OTHER_NUMBER = "FR40303265045", "FR61954506077"


def place(country, postcode, region=""):
    return make.ADDRESS | {"country": country, "postcode": postcode, "region": region}


BERLIN, PARIS, ZURICH = place("DE", "10115"), place("FR", "75001"), place("CH", "8001")
QUEBEC, LAS_PALMAS = place("CA", "H2X 1Y4", "QC"), place("ES", "35017", "Las Palmas")
FIRM = PARIS | {"company": "Maison", "vat_number": NUMBER}


@pytest.fixture(autouse=True)
def german_shop(db):
    settle(country="DE", tax_number="DE136695976")
    make.shipping("6.00", countries=[])
    for country, percent in {"DE": "19", "FR": "20", "ES": "21"}.items():
        make.tax(percent, country, name="VAT")
    make.tax("7", "DE", "books", name="VAT")
    make.tax("5", "CA", name="GST")
    make.tax("9.975", "CA", region="QC", name="QST", priority=2)


def settle(**terms):
    Shop.objects.filter(pk=Shop.current().pk).update(**terms)


def buy(address, price="60.00", user=None, **choices):
    goods = {make.variant(price): 1}
    return make.order(user or make.customer(), goods, new_address=address, **choices)


def accepted():
    (user := make.customer()).tax_exemptions.create(vat_number=NUMBER)
    return user


def named(order):
    return [(levy.name, levy.amount) for levy in order.levies]


def page(client, order, row=None):
    client.force_login(order.customer)
    return " ".join(strip_tags(client.get((row or order).get_absolute_url()).text).split())


def test_shipping_is_taxed_as_the_goods_that_it_carries(client):
    book, lamp = make.variant("10.00", tax_class="books"), make.variant("20.00")
    assert make.order(make.customer(), {book: 1}, new_address=BERLIN).tax == 112
    order = make.order(make.customer(), {book: 1, lamp: 1}, new_address=BERLIN)
    assert order.tax == 540
    invoice = page(client, order, order.documents.get())
    assert "VAT at 7% on $12.00$0.84" in invoice
    assert "VAT at 19% on $24.00$4.56" in invoice


def test_a_tax_that_spares_shipping_leaves_the_others_on_it():
    make.tax("2", "CA", name="Levy", priority=3, on_shipping=False)
    assert named(buy(QUEBEC, "100.00")) == [("Levy", 200), ("GST", 530), ("QST", 1058)]


def test_each_tax_is_named_and_credited_to_the_cent_by_any_refunds(client):
    order = make.order(make.customer(), {make.variant("3.33"): 7}, new_address=QUEBEC)
    assert "GST (5%)$1.47" in page(client, order)
    for amount in (1, 77, 1001):
        by_staff(order, refund, Credit(amount=amount, reason="Late"))
    assert "QST at 9.975% on -" in page(client, order, order.documents.last())
    by_staff(order, refund, Credit(amount=order.owed, reason="Lost"))
    left = parts.levies(each for row in DocumentLine.objects.all() for each in row.portions)
    assert [(levy.name, levy.net, levy.amount) for levy in left] == [("GST", 0, 0), ("QST", 0, 0)]


def test_a_swap_keeps_the_names_and_rates_that_were_sold():
    shirt = make.variant("10.00")
    order = make.order(make.customer(), {shirt: 2}, new_address=QUEBEC)
    make.tax("50", "CA", name="New", priority=3)
    swap = amendments.Swap(line_ids(order)[0], make.variant("84.00", of=shirt).pk)
    by_customer(order, amendments.swap, [swap])
    assert named(order) == [("GST", 500), ("QST", 998)]


def test_whether_prices_include_tax_goes_by_destination_and_follows_a_move(client):
    settle(prices_include_tax=True, tax_added_in=["CA", "US"])
    order = buy(PARIS)
    assert (order.total, order.tax) == (6600, 1100)
    assert "Including VAT (20%)$11.00" in page(client, order)
    by_customer(order, amendments.change_address, Address(**QUEBEC))
    assert (order.total, named(order)) == (7589, [("GST", 330), ("QST", 659)])
    assert [each.includes_tax for each in order.documents.all()] == [True, True, False]
    assert not DocumentLine.objects.exclude(discount=0).exists()


@pytest.mark.parametrize(
    ("address", "terms", "total"),
    [
        (LAS_PALMAS, {}, 6600),
        (LAS_PALMAS, {"prices_include_tax": True}, 5455),
        (ZURICH, {"prices_include_tax": True}, 6600),
        (ZURICH, {"prices_include_tax": True, "deducts_tax_from_exports": True}, 5546),
    ],
)
def test_an_export_bears_no_tax(address, terms, total):
    settle(**terms)
    order = buy(address)
    assert (order.tax, order.total, order.tax_relief) == (0, total, "export")


def test_a_member_state_with_no_rate_is_no_export():
    settle(prices_include_tax=True, deducts_tax_from_exports=True)
    order = buy(place("AT", "1010"))
    assert (order.total, order.tax_relief) == (6600, "")


def test_a_business_pays_vat_until_staff_accept_its_number(api, client):
    settle(prices_include_tax=True)
    user, staff = make.customer(), api(in_role("Accountant"))
    assert buy(PARIS, user=user, billing_address=FIRM).tax == 1100
    [waiting] = staff.get("/api/v1/staff/vat-numbers/").json()["results"]
    assert (waiting["company"], waiting["vat_number"]) == ("Maison", NUMBER)

    client.force_login(in_role("Accountant"))
    assert "VAT numbers to check" in client.get("/admin/").text

    url, body = "/api/v1/staff/tax-exemptions/", {"customer": waiting["customer"]}
    assert staff.post(url, body | {"vat_number": "FR40303265046"}).status_code == 400
    assert staff.post(url, body | {"vat_number": "fr 40 303 265 045"}).status_code == 201
    assert staff.get("/api/v1/staff/vat-numbers/").json()["results"] == []
    order = buy(PARIS, user=user, billing_address=FIRM)
    assert (order.tax, order.total) == (0, 5500)
    assert "Less tax (Reverse charge)-$11.00" in page(client, order)
    invoice = page(client, order, order.documents.get())
    for text in ("Reverse charge", "DE136695976", NUMBER, "Maison", "Unit price $50.00"):
        assert text in invoice
    assert "Discount" not in invoice


@pytest.mark.parametrize(
    ("address", "terms"),
    [
        (BERLIN | {"vat_number": NUMBER}, {}),
        (FIRM | {"vat_number": OTHER_NUMBER}, {}),
        (PARIS, {}),
        (QUEBEC | {"vat_number": NUMBER}, {}),
        (FIRM, {"country": "FR"}),
        (FIRM, {"country": "US"}),
        (FIRM, {"tax_number": ""}),
    ],
)
def test_reverse_charge_needs_the_accepted_number_and_two_member_states(address, terms):
    settle(**terms)
    assert buy(address, user=accepted()).tax


def test_a_quote_says_why_a_business_is_still_charged_vat(api):
    def note(user, address):
        api(user).post("/api/v1/cart/items/", {"variant": make.variant().pk, "quantity": 1})
        return api(user).post("/api/v1/orders/quote/", {"new_address": address}).json()["tax_note"]

    assert "until we have checked" in note(make.customer(), FIRM)
    assert note(accepted(), FIRM) == note(make.customer(), BERLIN | {"vat_number": NUMBER}) == ""


@pytest.mark.parametrize(("price", "total"), [("120.00", 10500), ("60.00", 5500), ("30.00", 3000)])
def test_an_exchange_under_reverse_charge_is_settled_without_the_tax_in_its_prices(price, total):
    settle(prices_include_tax=True)
    shirt = make.variant("60.00")
    order = make.deliver(make.order(accepted(), {shirt: 1}, new_address=FIRM))
    swap = amendments.Swap(line_ids(order)[0], make.variant(price, of=shirt).pk)
    request = by_customer(order, requests.request_exchange, [swap])
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert (order.total, order.discount, order.tax_deducted) == (total, 0, total // 5)


def test_another_customer_cannot_use_an_accepted_number():
    accepted()
    assert buy(FIRM).tax == 1320


def test_an_order_bears_vat_again_once_its_number_is_changed():
    order = buy(FIRM, user=(user := accepted()))
    user.tax_exemptions.all().delete()
    by_customer(order, amendments.change_address, Address(**FIRM | {"line1": "2 Rue Neuve"}))
    assert order.tax == 0
    by_customer(order, amendments.change_address, Address(**FIRM | {"vat_number": OTHER_NUMBER}))
    assert (order.tax, order.documents.last().tax_relief) == (1320, "")


def test_a_customer_is_exempt_only_where_staff_said_so(client):
    client.force_login(in_role("Accountant"))
    user = make.customer()
    form = {"customer": user.email.upper(), "country": "CA", "region": "Québec"}
    assert client.post("/admin/pricing/taxexemption/add/", form).status_code == 302
    assert buy(QUEBEC, user=user).tax_relief == "exempt"
    assert buy(place("CA", "T5J 0N3", "AB"), user=user).tax == 330


class Service:
    def rates(self, sale):
        return TaxRates([[Tax("State", 6), Tax("City", Decimal("0.5"))]] * len(sale.items))


class Halved(TaxTable):
    def rates(self, sale):
        rates = super().rates(sale)
        return TaxRates([each / 2 for each in rates.items], rates.shipping / 2)


def test_a_policy_may_name_its_taxes(settings):
    settings.SHOP_TAX = f"{__name__}.Service"
    assert named(buy(make.ADDRESS)) == [("City", 33), ("State", 396)]


@pytest.mark.django_db(transaction=True)
def test_a_policy_may_do_sums_with_the_tables_answer(settings):
    settings.SHOP_TAX = f"{__name__}.Halved"
    assert buy(PARIS).tax == 660


def test_the_report_goes_by_place_and_tax_and_keeps_relieved_sales_apart(client):
    order = buy(QUEBEC | {"region": "Québec"}, "94.00")
    by_staff(order, refund, Credit(amount=1150, reason="Late"))
    buy(PARIS), buy(FIRM, user=accepted()), buy(ZURICH)
    client.force_login(in_role("Accountant"))
    file = b"".join(client.get("/admin/orders/document/tax-report/")).decode("utf-8-sig")
    assert [" ".join(filter(None, row[1:])) for row in csv.reader(file.splitlines())][1:] == [
        "CA QC GST 5 USD 100.00 10.00 90.00 5.00 0.50 4.50",
        "CA QC QST 9.9750 USD 100.00 10.00 90.00 9.98 1.00 8.98",
        "CH 0 export USD 66.00 0.00 66.00 0.00 0.00 0.00",
        "FR VAT 20 USD 66.00 0.00 66.00 13.20 0.00 13.20",
        "FR 0 reverse_charge USD 66.00 0.00 66.00 0.00 0.00 0.00",
    ]
    assert reports.overall(reports.revenue(reports.Period.of(), reports.Step.YEAR)).tax == 2668
    assert "Reverse charge" in client.get("/admin/").text


def test_the_audit_finds_parts_that_do_not_add_up():
    row = buy(QUEBEC).documents.get().lines.first()
    sound, rows = row.taxes, DocumentLine.objects.filter(pk=row.pk)
    rows.update(taxes=parts.fit(sound, row.net, row.tax + 1))
    assert audit.faults() == [
        f"Document line {row.pk}: its taxes do not add up to its tax and its total."
    ]
    rows.update(taxes=sound)
