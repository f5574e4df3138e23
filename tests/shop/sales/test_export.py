import csv
import io
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.core import spreadsheets
from shop.demo import catalogue
from shop.sales import export, services
from shop.sales.importing import Settings, check
from shop.sales.models import Category, Picture, Product, Variant
from tests.shop.sales.importing.conftest import shop
from tests.shop.sales.shelf import category, product
from tests.shop.staff import member

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def exported(decimal=None):
    return b"".join(spreadsheets.encode(export.products(Product.objects.all()), decimal))


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.fixture
def nothing_changes(tmp_path):
    def reimport(decimal=None):
        (path := tmp_path / "again.csv").write_bytes(exported(decimal))
        with check(path, Settings(update_stock=True)) as plan:
            report = plan.report
        assert (report.new, report.changed, report.unread_columns) == ([], [], [])
        assert report.products.unchanged == Product.objects.count() > 0

    return reimport


@pytest.mark.parametrize("decimal", [".", ","])
def test_the_demo_shop_comes_back_unchanged(nothing_changes, decimal):
    catalogue.load()
    nothing_changes(decimal)


def test_real_catalogues_come_back_unchanged_and_fill_an_empty_shop(
    shared, nothing_changes, tmp_path
):
    paths = [p for p in sorted((shared / "data").rglob("*.csv")) if "catalog" in str(p.parent)]
    for path in sorted(paths, key=lambda path: path.stat().st_size)[:5]:
        with check(path) as plan:
            plan.write()
    nothing_changes()

    def without_alts():
        return {k: v | {"pictures": [url for url, _ in v["pictures"]]} for k, v in shop().items()}

    before = without_alts()
    (path := tmp_path / "all.csv").write_bytes(exported())
    Product.objects.all().delete()
    with check(path) as plan:
        plan.write()
    assert without_alts() == before


def test_what_only_the_admin_can_make_comes_back_unchanged(nothing_changes, settings):
    settings.TIME_ZONE = "America/New_York"
    names = ["A > B", "Salt, pepper", "Uncategorized", "Back\\", "Twin", "Twin", "=1+1"]
    twice_past_one = datetime(2030, 11, 3, 6, 30, 0, 123, tzinfo=UTC)
    late = datetime(2031, 1, 1, 4, 59, 30, tzinfo=UTC)
    off = {"is_active": False}
    made = product(
        "Odd  Thing",
        {"options": "Size: M", "is_active": False, "regular_price": 1},
        {"options": "Size: M", "sale_price": 5, "sale_starts": twice_past_one, "sale_ends": late},
        {"options": "Colour: Default Title; Size: 007", "sku": "0012", "stock": 0, **off},
        {"options": "; ".join(f"Part {n}: x" for n in range(10)), **off},
        off,
        handle="Odd-Thing",
        description="One line\r\nand another",
        tags="a,b , A",
        tax_class="Exempt",
        categories=[category(name) for name in names],
    )
    made.categories.remove(Category.objects.filter(name="Twin").earliest("pk"))
    Variant.objects.filter(position__gt=1).update(is_active=True)
    Variant.objects.update(position=0)
    for fields in (
        {"link": "https://old.example/w_4,h_4/a.png"},
        {"file": "products/é b.png"},
        {"file": "products/c.png", "link": "https://old.example/c.png"},
    ):
        Picture.objects.create(product=made, position=7, **fields)
    Picture.objects.create(product=made, position=8, link="https://old.example/w_4,h_4/a.png")
    for variant, picture in zip(made.variants.all()[1:], made.pictures.all(), strict=True):
        Variant.objects.filter(pk=variant.pk).update(picture=picture)
    Product.objects.create(handle="-1", name="No variants")
    nothing_changes()


words = st.text(st.sampled_from("'=+-@,;\"\\>0123.eE/ \n\taé<&"), min_size=1, max_size=8)
words = words.filter(str.strip).map(str.strip)


@given(words, words, words, words, st.integers(0, 10**9))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_text_comes_back_unchanged(nothing_changes, name, sku, value, text, price):
    with transaction.atomic():
        fields = dict.fromkeys(["description", "brand", "tags"], text)
        variant = {"sku": sku, "options": [[text, value]], "regular_price": price}
        services.create_product(fields | {"name": name, "categories": [category(text)]}, [variant])
        nothing_changes()
        transaction.set_rollback(True)


@pytest.mark.parametrize("currency", ["JPY", "KWD"])
def test_amounts_come_back_in_any_currency(nothing_changes, settings, currency):
    settings.SHOP_CURRENCY = currency
    product("Mug", 1250)
    nothing_changes(), nothing_changes(",")


def test_an_edit_of_the_file_changes_just_that(tmp_path):
    product("Mug", {"options": "Size: S"}, {"options": "Size: M", "regular_price": 1250})
    (path := tmp_path / "edited.csv").write_bytes(exported().replace(b"12.50", b"13"))
    with check(path) as plan:
        [example] = plan.report.changed
    assert example.details == ["Size: M · Regular price: $12.50 → $13.00"]


def test_queries_grow_with_batches_and_not_with_rows():
    def queries():
        with CaptureQueriesContext(connection) as seen:
            exported()
        return len(seen)

    product("Mug")
    few = queries()
    catalogue.load()
    assert queries() == few


def test_the_admin_exports_the_filtered_list_or_the_chosen_rows(client):
    mug = product("Blue Mug", categories=[category("Kitchen")])
    product("Blue Hat", status="draft"), product("Red Mug")

    def names(response):
        assert response["Content-Disposition"].startswith('attachment; filename="products-')
        return [row["name"] for row in rows(b"".join(response.streaming_content))]

    url = "/admin/sales/product/"
    client.force_login(member("sales.view_product"))
    assert 'href="export/?q=blue"' in client.get(f"{url}?q=blue").text
    assert names(client.get(f"{url}export/?q=blue&o=2&p=1")) == ["Blue Mug", "Blue Hat"]
    assert names(client.get(f"{url}export/?status__exact=draft")) == ["Blue Hat"]
    within = f"categories__id__exact={mug.categories.get().pk}"
    assert names(client.get(f"{url}export/?{within}")) == ["Blue Mug"]
    chosen = {"action": "export_chosen", "_selected_action": [mug.pk]}
    assert names(client.post(url, chosen)) == ["Blue Mug"]
    assert client.get(f"{url}export/?nonsense=1").status_code == 400
    for page in (url, f"{url}export/"):
        assert client.get(f"{page}?categories__id__exact={10**30}").status_code < 500

    client.force_login(member("sales.view_category"))
    assert client.get(f"{url}export/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_the_command_writes_a_whole_file_or_says_why_not(tmp_path, capsysbinary):
    product("Mug", categories=[category("Cups", category("Kitchen"))]), product("Hat")
    call_command("export_products", str(tmp_path / "some.csv"), category="kitchen")
    [row] = rows((tmp_path / "some.csv").read_bytes())
    assert (row["name"], row["categories"], row["price"]) == ("Mug", "Kitchen > Cups", "10.00")
    call_command("export_products")
    assert capsysbinary.readouterr().out == exported()
    for arguments in ([str(tmp_path / "no" / "folder.csv")], [str(tmp_path)], ["--category=none"]):
        with pytest.raises(CommandError):
            call_command("export_products", *arguments)
    assert [each.name for each in tmp_path.iterdir()] == ["some.csv"]
