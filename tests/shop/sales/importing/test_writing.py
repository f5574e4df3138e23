import threading
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from shop.sales import stock
from shop.sales.browsing import Filters, browse
from shop.sales.importing import check, checking, writing
from shop.sales.models import Category, Product
from tests.shop.sales.importing.conftest import variants


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "file.csv").write_text(content)
        return tmp_path / "file.csv"

    return file


def mugs(count, price=5):
    rows = (f"Mug {n},{price},3,Mugs,https://x.test/{n}.jpg\n" for n in range(count))
    return "name,price,stock,categories,pictures\n" + "".join(rows)


def test_imported_products_can_be_found(load):
    load("name,price\nBlue shirt,5\nRed mug,6")
    load("handle,name\nred-mug,Green teapot")
    assert [row.name for row in browse(Filters(q="teapots")).rows] == ["Green teapot"]


def test_a_sale_between_check_and_write_is_not_undone(load, file):
    load(mugs(1))
    with check(file(mugs(1, price=6))) as plan:
        assert variants("price") == [500]
        (variant,) = stock.lock(variants("pk")).values()
        stock.move({variant: -1}, order=1)
        plan.write()
    assert variants("price", "stock") == [(600, 2)]


def test_queries_do_not_grow_within_a_batch(load, file):
    def queries(count):
        Product.objects.all().delete()
        with CaptureQueriesContext(connection) as seen, check(file(mugs(count))) as plan:
            plan.write()
        return len(seen)

    load(mugs(1))
    assert queries(2) == queries(40)


@pytest.mark.django_db(transaction=True)
def test_a_waiting_checkout_gets_its_turn_between_batches(load, file, monkeypatch):
    monkeypatch.setattr(checking, "BATCH_ROWS", 150)
    load("name,price,stock\nHat,5,1000000")
    hat = variants("pk")
    finished = threading.Event()
    batches, waits = [], []

    def buy():
        try:
            while not finished.wait(0.01):
                before = len(batches)
                with transaction.atomic():
                    waits.append(len(batches) - before)
                    stock.move({stock.lock(hat)[hat[0]]: -1}, order=1)
        finally:
            connection.close()

    buyer = threading.Thread(target=buy)
    with check(file(mugs(1000))) as plan:
        buyer.start()
        try:
            plan.write(batches.append)
        finally:
            finished.set()
            buyer.join()
    assert (len(batches), batches[-1]) == (20, plan.size)
    assert len(waits) >= 10
    assert max(waits) <= 3
    assert variants("stock")[0] == 1_000_000 - len(waits)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("writes", "rests"),
    [(0, [0, 0, 0]), (2, [2, 1, 0]), (99, [writing.RESTS] * 3)],
)
def test_an_import_rests_while_others_write_but_not_for_ever(monkeypatch, writes, rests):
    pauses = []

    def write():
        Category.objects.create(name="New", slug=f"new-{len(pauses)}")
        connection.close()

    def rest_until(moment):
        pauses.append(moment)
        if len(pauses) <= writes:
            (other := threading.Thread(target=write)).start()
            other.join()

    def rests_after_a_batch():
        before = len(pauses)
        with writing.turn():
            pass
        _gap, *longer = pauses[before:]
        return len(longer)

    monkeypatch.setattr(writing, "_last_batch", threading.local())
    monkeypatch.setattr(writing, "_rest_until", rest_until)
    assert [rests_after_a_batch() for _ in rests] == rests


def run(*arguments):
    call_command("import_products", *map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command_reports_and_a_dry_run_changes_nothing(db, file):
    path = file("Type,Name,Regular price,Stock\nsimple,Mug,5,2\nexternal,Flag,5,")
    assert "Products: 1 new" in run(path, "--dry-run")
    assert not Product.objects.exists()
    assert "Row 3: Flag: the shop does not sell external products." in run(path)
    run(file("name,stock\nMug,9"), "--update-stock")
    assert variants("price", "stock") == [(500, 9)]


def test_the_command_fails_with_the_cause(db, file, tmp_path):
    with pytest.raises(CommandError, match=r'Nothing was imported(.|\n)*Row 2, column "price"'):
        run(file("name,price\nMug,x"))
    with pytest.raises(CommandError, match="No such file"):
        run(tmp_path / "missing.csv")


@pytest.mark.django_db(transaction=True)
def test_a_connection_gets_its_own_settings_back_even_if_the_import_fails():
    def cache():
        return connection.cursor().execute("PRAGMA cache_size").fetchone()

    usual = cache()
    with pytest.raises(KeyboardInterrupt), writing.in_bulk():
        assert cache() != usual
        raise KeyboardInterrupt
    assert cache() == usual
