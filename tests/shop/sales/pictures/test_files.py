"""A file goes when nothing shows it any more, and not before."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F

from shop.core.models import Shop
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.sales.models import Picture, Product
from shop.sales.pictures import chores, files
from tests.shop.sales.pictures.conftest import PLACE, image, photograph, served, stored
from tests.shop.sales.shelf import product
from tests.shop.sales.test_admin import Form, open_form, picture

pytestmark = [pytest.mark.django_db, pytest.mark.postgres, pytest.mark.usefixtures("own_storage")]


def pictured(name):
    file = ContentFile(image((500, 500)), f"{name}.png")
    made = Picture.objects.create(product=product(name), file=file)
    chores.size_soon(Picture.objects.all())
    chores.work_off()
    made.refresh_from_db()
    return made


def after_sweep():
    chores.work_off()
    while jobs.sweep():
        pass
    assert not Job.objects.exists()
    return stored()


@pytest.mark.parametrize("way", ["picture", "product", "bulk", "query"])
def test_a_deleted_picture_takes_its_file_and_sizes_along(office, way, settings):
    pictured("hat")
    others = stored()
    mug = pictured("mug")
    assert len(stored()) == 8
    if way == "picture":
        open_form(office, mug.product)({"pictures-0-DELETE": "on"})
    elif way == "product":
        office.post(f"/admin/sales/product/{mug.product_id}/delete/", {"post": "yes"})
    elif way == "bulk":
        chosen = {"action": "delete_selected", "_selected_action": [mug.product_id], "post": "yes"}
        office.post("/admin/sales/product/", chosen)
    else:
        Picture.objects.filter(pk=mug.pk).delete()
    assert after_sweep() == others
    assert len(list((settings.MEDIA_ROOT / "products/sized").iterdir())) == 1
    assert office.get(mug.url).status_code == office.get(mug.file.url).status_code == 404


def test_a_replaced_picture_leaves_only_the_new_files(office):
    mug = pictured("mug")
    open_form(office, mug.product)({"pictures-0-file": picture("new.png")})
    left = after_sweep()
    assert left == ["products/new.png", Picture.objects.get().sized]


def test_a_replaced_or_cleared_logo_goes(office):
    url = f"/admin/core/shop/{Shop.current().pk}/change/"
    for edit, left in [
        ({"logo": picture("old.png")}, ["shop/old.png"]),
        ({"name": "Mugs"}, ["shop/old.png"]),
        ({"logo": picture("new.png")}, ["shop/new.png"]),
        ({"logo-clear": "on"}, []),
    ]:
        assert office.post(url, Form(office.get(url)).values | edit).status_code == 302
        assert after_sweep() == left


def test_nothing_goes_before_the_commit():
    pictured("mug")
    before = stored()
    with transaction.atomic():
        Product.objects.all().delete()
        assert stored() == before
        transaction.set_rollback(True)
    assert after_sweep() == before


@pytest.mark.parametrize("user", ["picture", "link", "description"])
def test_a_file_that_another_row_shows_stays(user):
    mug, hat = pictured("é mug"), product("Hat")
    before, small = stored(), mug.url.replace("500.webp", "200.webp")
    if user == "picture":
        Picture.objects.create(product=hat, file=mug.file.name, sized=mug.sized)
    elif user == "link":
        for url in (mug.file.url, small):
            Picture.objects.create(product=hat, link=f"https://shop.example{url}")
    else:
        hat.description = f'<img src="{mug.file.url}"><img src="{small}?v=1">'
        hat.save()
    mug.delete()
    assert after_sweep() == before


def migrate():
    migration = import_module("shop.sales.migrations.0005_tidy_storage")
    migration.schedule(apps, SimpleNamespace(connection=connection))


@pytest.fixture
def earlier_shop():
    """Originals as they came, and the files of deleted pictures. Returns the names in use."""
    pictured("hat")
    for name, data in [("mug.jpg", photograph()), ("a.svg", b"<svg/>"), ("bad.png", b"x")]:
        Picture.objects.create(product=product(name), file=ContentFile(data, name))
    Shop.current().logo.save("logo.jpg", ContentFile(photograph()))
    default_storage.save("imports/waiting.csv", ContentFile("name,price"))
    used = stored()
    for name in ("products/gone.jpg", "shop/gone.jpg", "products/sized/ab-60x120/60.webp"):
        default_storage.save(name, ContentFile(photograph()))
    product("cap")  # The shop was in use after they were written.
    return used


@pytest.mark.parametrize("seconds", [0, 60])
def test_an_earlier_shops_storage_is_repaired(earlier_shop, client, monkeypatch, seconds):
    monkeypatch.setattr(files, "SLICE_SECONDS", seconds)
    migrate()
    assert after_sweep() == earlier_shop
    repaired = {name: served(client, name) for name in stored()}
    assert not any(PLACE.encode() in data for data in repaired.values())
    assert {each.file.name for each in Picture.objects.all()} < repaired.keys()

    migrate()
    assert {name: served(client, name) for name in after_sweep()} == repaired


@pytest.mark.parametrize("calls", range(4))
def test_a_repair_that_dies_at_any_step_loses_no_picture(earlier_shop, monkeypatch, calls):
    real, left = files._repoint, iter(range(calls))

    def dying(old, new):
        real(old, new)
        if next(left, None) is None:
            raise SystemExit

    migrate()
    arguments = Job.objects.get(task__endswith="tidy_storage").arguments
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(files, "_repoint", dying)
        files.tidy_storage(*arguments)
    files.tidy_storage(*arguments)
    assert all(each.file.read() for each in Picture.objects.all()) and Shop.current().logo.read()
    assert not any(PLACE.encode() in default_storage.open(name).read() for name in stored())


def test_an_old_backup_deletes_nothing_that_the_live_shop_has_uploaded_since(earlier_shop):
    Product.objects.update(created=F("created") - timedelta(days=7))
    everything = stored()
    migrate()
    assert after_sweep() == everything


def test_the_repair_spares_an_upload_under_way_and_a_new_shops_storage():
    Shop.objects.all().delete()
    default_storage.save("products/before-a-restore.png", ContentFile(image()))
    migrate()
    assert after_sweep() == ["products/before-a-restore.png"]

    Shop.current()
    files.tidy_storage("2020-01-01T00:00:00+00:00")
    assert stored() == ["products/before-a-restore.png"]
