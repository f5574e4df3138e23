import pytest

from shop.pricing.models import TaxRate
from shop.sales.importing import BadFile, check
from shop.sales.models import Product, TaxClass
from tests.shop import factories
from tests.shop.staff import in_role

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

STAFF = "/api/v1/staff"
MEANT = {
    "Standard": "standard",
    "STANDARD RATE": "standard",
    "Reduced rate": "reduced-rate",
    "reduced": "reduced-rate",
    "standrd": None,
    "VAT": None,
}


@pytest.fixture(autouse=True)
def reduced():
    TaxClass.objects.get_or_create(name="reduced-rate")


@pytest.mark.parametrize(("typed", "meant"), MEANT.items())
def test_only_a_listed_class_gets_in_by_form_api_or_file(api, client, tmp_path, typed, meant):
    owner = factories.owner()
    client.force_login(owner)
    rate = {"tax_class": typed, "percent": "5"}
    mug = {"name": "Mug", "tax_class": typed, "variants": [{"regular_price": "5"}]}
    said = [
        client.post("/admin/pricing/taxrate/add/", rate | {"country": "DE"}).text,
        api(owner).post(f"{STAFF}/tax-rates/", rate | {"country": "FR"}).text,
        api(owner).post(f"{STAFF}/products/", mug).text,
    ]
    (path := tmp_path / "a.csv").write_text(f"name,price,tax_class\nHat,5,{typed}\n")
    try:
        with check(path) as plan:
            plan.write()
    except BadFile as refusal:
        said.append(str(refusal.faults[0]))

    stored = [row.tax_class for model in (TaxRate, Product) for row in model.objects.all()]
    assert stored == ([meant] * 4 if meant else [])
    assert sum("add it under Tax classes" in each for each in said) == (0 if meant else 4)


def test_whoever_keeps_the_rates_keeps_the_list(api, client):
    client.force_login(accountant := in_role("Accountant"))
    client.post("/admin/sales/taxclass/add/", {"name": "Children's Clothes"})
    assert "already" in client.post("/admin/sales/taxclass/add/", {"name": "Standard"}).text
    assert api(accountant).post(f"{STAFF}/tax-classes/", {"name": "Books"}).status_code == 201
    factories.variant(tax_class="books")

    listed = api(accountant).get(f"{STAFF}/tax-classes/").json()["results"]
    assert {"name": "books", "rates": 0, "products": 1} in listed
    assert "No rate, so not taxed" in client.get("/admin/sales/taxclass/").text

    for each in TaxClass.objects.all():
        client.post(f"/admin/sales/taxclass/{each.pk}/delete/", {"post": "yes"})
    assert TaxClass.names() == ["standard", "exempt", "books"]

    client.force_login(in_role("Warehouse"))
    assert client.post("/admin/sales/taxclass/add/", {"name": "food"}).status_code == 403
