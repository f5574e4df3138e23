import sys
import threading
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from shop.core.pictures import checks
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.sales import services
from shop.sales.models import Picture, PictureChore
from shop.sales.pictures import chores
from tests.shop.sales.pictures.conftest import image
from tests.shop.sales.shelf import page
from tests.shop.sales.test_admin import open_form, picture
from tests.shop.staff import member

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

PAGE = "/admin/sales/picturechore/"


@pytest.fixture(autouse=True)
def storage_that_is_no_disk(settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}


@pytest.fixture
def linking(old_shop):
    def make(name, *files):
        old_shop.files |= {f"/{name}/{n}.jpg": each for n, each in enumerate(files)}
        links = [f"{old_shop.origin}/{name}/{n}.jpg" for n in range(len(files))]
        return services.create_product({"name": name}, [{"regular_price": 100}], links)

    return make


def copy():
    chores.copy_soon(Picture.objects.all())
    chores.work_off()
    return list(PictureChore.objects.order_by("pk").values_list("failure", flat=True))


def test_after_a_copy_the_old_shop_can_close_and_its_links_still_work(linking, old_shop, client):
    linking("mug", image((500, 500)))
    assert copy() == []

    stored = Picture.objects.get()
    assert stored.file.name.endswith(".png")
    assert stored.file.read() == image((500, 500))
    assert page().rows[0].picture == default_storage.url(stored.sized)
    shown = client.get("/products/mug", follow=True)
    assert shown.status_code == 200 and old_shop.origin not in shown.text
    assert copy() == [] and len(old_shop.requests) == 1


def test_only_real_raster_pictures_are_kept(linking, monkeypatch):
    monkeypatch.setattr(checks, "MAX_PIXELS", 10_000)
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg"><script>x()</script></svg>'
    bad = [drawing, b"<html>Sign in</html>", b"", image()[:60], image(kind="TIFF")]
    linking("mug", *bad, image((101, 100)), 404)

    *unreadable, huge, gone = copy()
    assert ["undamaged" in each for each in unreadable] == [True] * len(bad)
    assert "megapixels" in huge and "404" in gone
    assert not Picture.objects.exclude(file="").exists()


def test_a_passing_failure_is_tried_three_times_and_again_on_request(
    linking, old_shop, time_machine
):
    time_machine.move_to(timezone.now())
    linking("mug", 503)
    copy()
    for _ in range(4):
        time_machine.shift(timedelta(minutes=5))
        chores.work_off()
    assert len(old_shop.requests) == 3
    assert chores.progress() == chores.Progress(copied=0, linked=1, waiting=0, failed=1)

    old_shop.files["/mug/0.jpg"] = image()
    assert copy() == []


def test_a_picture_whose_worker_died_is_taken_up_when_its_lease_ends(
    linking, monkeypatch, time_machine
):
    time_machine.move_to(timezone.now())
    linking("mug", image())
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(chores.sizes, "store", sys.exit)
        copy()
    chores.work_off()
    assert chores.progress().waiting == 1
    time_machine.shift(chores.LEASE)
    chores.work_off()
    assert chores.progress() == chores.Progress(copied=1, linked=0, waiting=0, failed=0)


def test_a_picture_that_is_edited_during_its_download_keeps_the_edit(linking, monkeypatch):
    def edit_meanwhile(link):
        Picture.objects.update(link="https://new.example/a.png")
        return image()

    linking("mug", image())
    monkeypatch.setattr(chores.fetching, "fetch", edit_meanwhile)
    copy()
    assert Picture.objects.get().url == "https://new.example/a.png"


@pytest.mark.django_db(transaction=True)
def test_a_slow_server_holds_up_no_sweep_and_each_picture_is_fetched_once(linking, old_shop):
    release = threading.Event()

    def slowly(request):
        release.wait(20)
        request.answer(200, image(), {})

    linking("mug", *[slowly] * 8)
    call_command("copy_pictures", "mug")
    assert jobs.sweep() == 1
    assert chores.progress().waiting == 8
    release.set()
    for thread in threading.enumerate():
        if thread.name.startswith("pictures-"):
            thread.join(20)
    assert (chores.progress().copied, len(old_shop.requests)) == (8, 8)
    assert chores.keep_going() is None
    assert Job.objects.count() == 1


def test_the_action_copies_the_chosen_products_and_the_page_lists_failures(linking, office):
    mug, _hat = linking("mug", image(), 404), linking("hat", image())
    chosen = {"action": "copy_pictures", "_selected_action": [mug.pk]}
    assert (
        "2 pictures will be copied"
        in office.post("/admin/sales/product/", chosen, follow=True).text
    )
    chores.work_off()
    shown = office.get(PAGE)
    assert shown.context["progress"] == chores.Progress(copied=1, linked=2, waiting=0, failed=1)
    assert "/mug/1.jpg" in shown.text and "status 404" in shown.text

    office.post(f"{PAGE}steer/")
    assert chores.progress().waiting == 2
    office.post(f"{PAGE}steer/", {"stop": ""})
    assert chores.progress().waiting == 0


def test_copying_needs_the_permission_to_change_pictures(linking, client):
    mug = linking("mug", image())
    client.force_login(member("sales.view_product", "sales.change_product", "sales.view_picture"))
    client.post("/admin/sales/product/", {"action": "copy_pictures", "_selected_action": [mug.pk]})
    assert client.post(f"{PAGE}steer/").status_code == client.get(PAGE).status_code == 403
    assert not PictureChore.objects.exists()


def test_the_command_names_a_handle_that_does_not_exist():
    with pytest.raises(CommandError, match="nothing"):
        call_command("copy_pictures", "nothing")


@pytest.mark.parametrize("edit", ["file", "link"])
def test_a_new_file_or_link_replaces_the_copy_and_its_sizes(linking, office, edit):
    mug = linking("mug", image())
    copy()
    before = Picture.objects.get().url
    new = {"file": picture(), "link": "https://new.example/a.png"}[edit]
    assert open_form(office, mug)({f"pictures-0-{edit}": new}).status_code == 302
    chores.work_off()
    after = Picture.objects.get().url
    assert after == new if edit == "link" else after != before and after.endswith("/64.webp")
