import pytest

from shop.sales import inventory
from shop.sales.models import Variant
from tests.shop.sales.shelf import names

SHOPIFY = "Handle,Title,Variant Price,Variant Barcode\nmug,Mug,5,{}"


@pytest.mark.parametrize("cell", ["'012345678905", "012345678905", "0 12345 67890 5"])
def test_a_barcode_is_stored_as_a_scanner_reads_it_and_finds_its_product(load, cell):
    load(SHOPIFY.format(cell) + "\njug,Jug,5,012345678912")
    assert [each.barcode for each in inventory.on_sale("012345678905")] == ["012345678905"]
    assert names("012345678905") == ["Mug"]


@pytest.mark.parametrize("cell", ["5.06E+12", '"5,06E+12"', "5e+12"])
def test_a_barcode_that_a_spreadsheet_rounded_leaves_the_stored_one(load, cell):
    load(SHOPIFY.format("5060123456789"))
    load(SHOPIFY.format(cell), replace=True)
    assert Variant.objects.get().barcode == "5060123456789"


def test_woocommerce_brings_its_gtin_and_backorders(load):
    load("""
        ID,Type,Name,"GTIN, UPC, EAN, or ISBN",Regular price,Stock,Backorders allowed?
        1,simple,Mug,978-0-306-40615-7,5,0,notify
        2,simple,Jug,,5,0,0
    """)
    found = Variant.objects.order_by("pk").values_list("barcode", "backorders")
    assert list(found) == [("9780306406157", True), ("", False)]


def test_a_file_cannot_end_backorders_while_units_are_owed(load):
    load("name,price,stock,backorders\nMug,5,-2,yes")
    load("name,price,stock,backorders\nMug,6,0,no")
    assert Variant.objects.values_list("stock", "backorders").get() == (-2, True)
