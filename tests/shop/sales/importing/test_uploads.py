"""An import as staff run it, with real sweeps and threads, and a storage that is no disk."""

import threading
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.utils import timezone

from shop.core.errors import ShopError
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.sales import stock
from shop.sales.importing import Settings, check, checking, listings, staging, uploads, writing
from shop.sales.models import ImportBatch, ImportJob, Product, Variant
from tests.shop.sales.importing.conftest import variants
from tests.shop.staff import member

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.postgres]

ADD = "/admin/sales/importjob/add/"
MUGS = "name,price,stock\n" + "".join(f"Mug {n},5,7\n" for n in range(6))
ran = []


def other_work():
    ran.append(Product.objects.count())


@pytest.fixture(autouse=True)
def small_slices(settings, monkeypatch):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    monkeypatch.setattr(checking, "BATCH_ROWS", 4)  # two mugs
    monkeypatch.setattr(uploads, "SLICE_SECONDS", 0)


@pytest.fixture
def office(client):
    client.force_login(member("sales.import_products", "sales.view_importjob"))
    return client


def file(text):
    return SimpleUploadedFile("products.csv", text.encode() if isinstance(text, str) else text)


def step():
    swept = jobs.sweep()
    for thread in threading.enumerate():
        if thread.name.startswith("import-"):
            thread.join(30)
    return swept


def settle():
    while step():
        pass
    return ImportJob.objects.first()


def started(text=MUGS, **choices):
    """An import that is about to write its first batch."""
    job = uploads.upload(file(text), Settings(**choices), None)
    uploads.confirm(job.pk, settle().check_number)
    step()
    return job


def act(office, job, name, **values):
    url = f"/admin/sales/importjob/{job.pk}/do/{name}/"
    return office.post(url, {"once": f"{name}{job.check_number}", **values}, follow=True)


def preview(office, text, **choices):
    url = office.post(ADD, {"file": file(text), **choices}).url
    return settle(), office.get(url).text


def test_the_preview_changes_nothing_and_confirming_imports(office, load):
    load("handle,name,price,stock\nhat,Hat,5,1\ncap,Cap,3,1")
    job, shown = preview(
        office,
        "Handle,Title,Variant Price,Variant Inventory Qty,Variant Requires Shipping,Cost\n"
        "hat,Hat,6.50,9,,2\ncap,Cap,3,1,,\nmug,<b>Mug</b>,4,1,,\nsong,Song,10,,false,",
    )
    for words in (
        "Import 2 products",
        "Regular price: $5.00 → $6.50",
        "&lt;b&gt;Mug",
        "Song: the shop sells only goods that it ships.",
        "“Update stock” takes the file",
        "Cost",
    ):
        assert words in shown
    assert job.stored not in shown
    assert variants("regular_price") == [500, 300]

    act(office, job, "start", seen=job.check_number)
    done = settle()
    assert (done.status, done.done, done.size) == ("done", 2, 2)
    assert variants("regular_price", "stock") == [(650, 1), (300, 1), (400, 1)]
    assert not default_storage.exists(job.stored) and not ImportBatch.objects.exists()


def test_faults_show_by_row_and_column_and_a_choice_settles_them_without_a_new_upload(office):
    job, shown = preview(office, "name;Price\nMug;1.234\n")
    assert job.status == "faulty"
    assert "<td>Row 2</td><td>Price</td>" in shown and "“Decimal mark”" in shown
    assert "moved on" in act(office, job, "start", seen=job.check_number).text

    act(office, job, "choose", decimal=",")
    assert "preview has changed" in act(office, settle(), "start", seen=job.check_number).text
    act(office, job, "start", seen=settle().check_number)
    settle()
    assert variants("regular_price") == [123_400]


def test_the_encoding_and_the_order_of_dates_can_be_chosen(office):
    text = "name,price,sale price,sale starts\nКружка,5,4,01/02/2030".encode("cp1251")
    job, _shown = preview(office, text, encoding="cp1251", date_order="dmy")
    act(office, job, "start", seen=job.check_number)
    settle()
    assert (Product.objects.get().name, Variant.objects.get().sale_starts.month) == ("Кружка", 2)


@pytest.mark.parametrize("content", [b"PK\x03\x04\xff\xfe", b"\x00" * 50, b"hello", b"name,price"])
def test_a_file_that_is_no_catalogue_is_a_fault(office, content):
    assert preview(office, content)[0].status == "faulty"


def test_the_size_limit_is_stated_and_kept(office, monkeypatch):
    assert "up to 200 MB" in office.get(ADD).text
    monkeypatch.setattr(uploads, "MAX_UPLOAD", 10)
    assert "The file is over" in office.post(ADD, {"file": file(MUGS)}).text
    assert "is empty" in office.post(ADD, {"file": file("")}).text
    assert not ImportJob.objects.exists()


def test_importing_needs_its_own_permission(client):
    job = uploads.upload(file(MUGS), Settings(), None)
    client.force_login(member("sales.view_importjob", "sales.add_product", "sales.change_product"))
    assert client.post(ADD, {"file": file(MUGS)}).status_code == 403
    assert act(client, settle(), "start", seen=job.check_number).status_code == 403


def test_other_jobs_run_between_slices():
    started()
    ran.clear()
    while Product.objects.count() < 6:
        jobs.schedule(other_work)
        step()
    assert {2, 4} <= set(ran)


def test_a_check_that_hangs_holds_up_no_sweep(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(staging, "run", lambda job: release.wait(30))
    uploads.upload(file(MUGS), Settings(), None)
    jobs.schedule(other_work)
    assert jobs.sweep() == 2
    assert any(thread.name.startswith("import-") for thread in threading.enumerate())
    release.set()


def test_after_a_crash_it_goes_on_and_sets_no_stock_twice(monkeypatch):
    job = started(update_stock=True)
    step()
    first = Variant.objects.earliest("pk")
    stock.count({first.pk: 3})

    def crash(*args):
        raise OperationalError

    with monkeypatch.context() as broken:
        broken.setattr(writing.index, "refresh", crash)
        step()
    assert Product.objects.count() == 2
    Job.objects.filter(attempts=1).update(due=timezone.now())
    assert (settle().pk, settle().done) == (job.pk, 6)
    assert variants("stock") == [3, 7, 7, 7, 7, 7]


@pytest.mark.parametrize(("deaths", "status"), [(2, "ready"), (3, "failed")])
def test_a_check_whose_process_died_is_begun_again_but_not_for_ever(monkeypatch, deaths, status):
    real, left = staging.run, iter(range(deaths))
    monkeypatch.setattr(staging, "run", lambda job: next(left, None) is None and real(job))
    monkeypatch.setattr(uploads, "SILENCE", timedelta())
    uploads.upload(file(MUGS), Settings(), None)
    assert settle().status == status


def test_several_workers_at_once_write_each_batch_once():
    job = started()

    def work():
        while uploads.advance(job.pk, 1):
            pass
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert (settle().status, settle().done, Product.objects.count()) == ("done", 6, 6)


def test_a_shop_that_changed_after_the_preview_gets_a_new_preview(load):
    job = uploads.upload(file("handle,name,price\nmug,Mug,5"), Settings(), None)
    seen = settle().check_number
    load("handle,name,price\nmug,Someone else's mug,9")
    uploads.confirm(job.pk, seen)
    assert (settle().status, settle().report["products"]["changed"]) == ("ready", 1)
    assert variants("regular_price") == [900]


def test_a_product_deleted_under_the_import_fails_it_with_a_reason(load):
    load("handle,name,price\nmug,Mug,5")
    started("handle,price\nmug,6")
    Product.objects.all().delete()
    assert (settle().status, Product.objects.count()) == ("failed", 0)
    assert "again" in settle().message


def test_one_import_runs_at_a_time_and_stopping_it_keeps_what_is_written():
    second = uploads.upload(file("name,price\nHat,5"), Settings(), None)
    first = started()
    step()
    with pytest.raises(ShopError, match="Another import"):
        uploads.confirm(second.pk, 0)
    uploads.stop(first.pk)
    uploads.confirm(second.pk, 0)
    settle()
    assert list(ImportJob.objects.values_list("status", "done")) == [("stopped", 2), ("done", 1)]
    assert Product.objects.count() == 3 and not ImportBatch.objects.exists()


def test_a_file_that_nobody_confirms_is_deleted(time_machine):
    job = uploads.upload(file(MUGS), Settings(), None)
    settle()
    time_machine.move_to(timezone.now() + uploads.KEPT)
    assert settle().status == "stopped"
    assert not default_storage.exists(job.stored) and not Job.objects.exists()


def test_real_catalogues_wait_in_the_database_without_loss(shared):
    paths = [p for p in sorted((shared / "data").rglob("*.csv")) if "catalog" in str(p.parent)]
    assert paths
    for path in paths[:6]:
        with check(path) as plan:
            for batch in plan.batches():
                assert listings.loads(listings.dumps(batch)) == batch
