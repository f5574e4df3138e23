"""Importing in the admin. A check has a thread of its own, so these commit."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from shop.accounts.models import User
from shop.imports import importer, uploads
from shop.imports.models import Piece, Upload
from tests.shop.backoffice.test_actions import act
from tests.shop.imports.files import customers
from tests.shop.staff import in_role, member

NEW = "/admin/imports/upload/new/customers/"


@pytest.fixture
def send(transactional_db, client, monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 2)
    monkeypatch.setattr(uploads, "SLICE_SECONDS", 10)
    client.force_login(member("imports.move_in"))

    def send(text):
        client.post(NEW, {"file": SimpleUploadedFile("customers.csv", text.encode())})
        return Upload.objects.latest("pk")

    return send


def page(client, upload):
    return client.get(f"/admin/imports/upload/{upload.pk}/change/").text


def five():
    return customers(*({"Email": f"c{n}@example.com"} for n in range(5)), {"Email": ""})


def imported():
    return User.objects.filter(is_staff=False).count()


def test_a_file_is_previewed_then_written_and_then_forgotten(send, client, later):
    upload = send(five())
    assert "Checking the file" in page(client, upload)
    later()
    assert "There is no email" in page(client, upload)
    assert not imported()

    act(client, upload, "start")
    assert not imported(), "The request only starts it."
    later()
    upload.refresh_from_db()
    assert (upload.status, upload.written, imported()) == ("done", {"new": 5}, 5)
    assert "There is no email" in page(client, upload)
    assert not Piece.objects.exists()

    faulty, forgotten = send("Name\nPat\n"), send(five())
    later()
    assert "No header row" in page(client, faulty)
    assert "would change nothing" in page(client, forgotten)
    later(days=1, minutes=1)
    assert not Piece.objects.exists()


def test_a_check_that_died_begins_again_and_a_stop_keeps_what_is_written(
    send, client, later, monkeypatch
):
    upload = send(five())
    Upload.objects.update(check_number=1, heard=upload.created)
    upload.pieces.create(check_number=1, content=b"half a batch")
    later(minutes=6)
    act(client, upload, "start")
    monkeypatch.setattr(uploads, "SLICE_SECONDS", -1)
    assert uploads.write_slice(upload.pk)
    act(client, upload, "stop")
    later()

    assert "2 of 5 were written" in page(client, upload)
    assert imported() == 2
    assert not Piece.objects.exists()


@pytest.mark.parametrize(("role", "status"), [("Manager", 200), ("Support", 403)])
def test_only_a_manager_may_upload(db, client, role, status):
    client.force_login(in_role(role))
    assert client.get(NEW).status_code == status
