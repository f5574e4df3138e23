import csv
from decimal import Decimal
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from shop.pricing.models import TaxRate
from tests.shop import factories as make
from tests.shop.pricing.tax.test_areas import at
from tests.shop.staff import in_role, member

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

HEADER = "Country code,State code,Postcode / ZIP,City,Rate %,Tax name,Priority,Compound,Shipping,"
HEADER += "Tax class\n"
RATES = (
    f"{HEADER}CA,*,*,*,5.0000,GST,1,0,1,\nCA,QC,,,9.9750,QST,2,0,1,\n"
    "US,MA,02134;02135,,6.25,State,1,1,0,reduced-rate\n"
)


@pytest.fixture
def run(tmp_path):
    def run(text, *options, encoding="utf-8"):
        (path := tmp_path / "rates.csv").write_text(text, encoding)
        call_command("import_tax_rates", str(path), *options, stdout=(said := StringIO()))
        return said.getvalue()

    return run


def test_a_file_as_a_spreadsheet_saved_it_changes_nothing_when_imported_again(run):
    assert "3 new" in run(RATES)
    saved = (
        f"Rates\n{HEADER.replace(',', ';').upper()}Canada;;;;5%;GST;1;FALSE;TRUE;Standard\n;;\n"
        'ca;Québec;;;9,975;QST;2,0;0;1;\nUSA;MA;"2135;2134";;6,25;State;1;1;0;Reduced rate\n'
    )
    assert "0 new, 0 changed, 3 unchanged" in run(saved, encoding="cp1252")
    assert at("CA", "QC") == Decimal("14.975")


def test_a_new_file_changes_rates_and_deletes_only_in_its_own_places_when_told_to(run):
    run(RATES), make.tax("1", "CA", region="QC", priority=3)
    newer = f"{HEADER}CA,QC,,,10,QST,2,0,1,\n"
    assert "1 changed, 0 unchanged, 1 deleted" in run(newer, "--replace", "--dry-run")
    assert at("CA", "QC") == Decimal("15.975")
    run(newer)
    assert at("CA", "QC") == 16
    run(newer, "--replace")
    assert (at("CA", "QC"), TaxRate.objects.count()) == (15, 3)


def test_of_two_rows_for_one_place_the_first_counts_and_the_other_is_named(run):
    assert 'Row 3, column "Rate %"' in run(f"{HEADER}DE,,,,19,,1,0,1,\nDE,,,,16,,1,0,1,\n")
    assert at("DE") == 19


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ("XX,,,,5,,1,0,1,", "Country code"),
        ("US,ZZ,,,5,,1,0,1,", "State code"),
        ("US,CA,9.02E+08,,5,,1,0,1,", "Postcode / ZIP"),
        ("US,CA,,,,,1,0,1,", "Rate %"),
        ("US,CA,,,725,,1,0,1,", "Rate %"),
        ("US,CA,,,5,,first,0,1,", "Priority"),
        ("US,CA,,,5,,1,2,1,", "Compound"),
        ("US,CA,,,5,,1,0,1,wine", "Tax class"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(run, row, column):
    with pytest.raises(CommandError, match=f'Row 5, column "{column}"'):
        run(f"{RATES}{row}\n")
    assert not TaxRate.objects.exists()


def test_a_real_file_gives_each_zip_code_its_rate(shared, django_assert_num_queries):
    path = shared / "data/tax/colorado.csv"
    call_command("import_tax_rates", str(path), stdout=StringIO())
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert TaxRate.objects.count() == len(rows)
    for row in rows[::20]:
        with django_assert_num_queries(1):
            assert at("US", "Colorado", f"{row['Postcode / ZIP']}-1234") == Decimal(row["Rate %"])


def test_staff_import_in_the_admin_and_by_the_api(client, api):
    def upload(text):
        file = SimpleUploadedFile("rates.csv", text.encode())
        return client.post("/admin/pricing/taxrate/import/", {"file": file}, follow=True)

    def post(user, text):
        return api(user).post("/api/v1/staff/tax-rates/import/", {"csv": text})

    client.force_login(adder := member("pricing.add_taxrate"))
    assert upload(RATES).status_code == post(adder, RATES).status_code == 403
    client.force_login(accountant := in_role("Accountant"))
    assert "Row 5" in upload(f"{RATES}XX,,,,5,,1,0,1,\n").text
    assert "3 new" in upload(RATES).text
    assert post(accountant, RATES).json()["unchanged"] == 3
    assert "No header row" in post(accountant, "Nothing").text
    found = api(accountant).get("/api/v1/staff/tax-rates/?q=02134").json()["results"]
    assert [(row["name"], row["compound"]) for row in found] == [("State", True)]
