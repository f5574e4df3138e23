from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from agentcore import data_url
from chat import conversations
from chat.core import personal_data
from chat.models import Memory, Photo
from tests.chat.test_handoff import hand_off, staff_client


def clean(content, side):
    if not content.startswith(b"photo"):
        raise ValidationError("That is no picture.")
    return b"photo of %d" % side


@pytest.fixture(autouse=True)
def _photos(theatre, settings):
    settings.CLERK = {**settings.CLERK, "CLEAN_PHOTO": f"{__name__}.clean"}


def as_(user):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {user.token}"})


def upload(client, chat, content=b"photo", **headers):
    return client.post(f"/chat/photos/{chat.id}/", content, "image/jpeg", headers=headers)


def test_the_model_sees_a_photo_whose_bytes_stay_out_of_its_history(connect, person, model):
    model.script("A red coat.")
    chat = connect(ann := person())
    photo = upload(as_(ann), chat).json()
    frames = chat.say("", photos=[photo["id"]])
    assert frames.one("said")["photos"] == [photo]
    assert frames.text == "A red coat."
    assert model.requests[0].pictures == [data_url(b"photo of 1024")]
    assert Memory.objects.earliest("pk").message["pictures"] == [photo["id"]]


def test_with_no_model_a_photo_is_acknowledged_and_staff_are_offered(connect, person):
    chat = connect(ann := person())
    frames = chat.say("", photos=[upload(as_(ann), chat).json()["id"]])
    assert frames.one("notice")["code"] == "photo"
    assert "handoff_create" in frames.one("suggestions")["html"]


def test_a_photo_is_for_its_owner_and_once_sent_for_staff_who_read_chats(connect, person):
    chat = connect(ann := person())
    desk = staff_client(person, "desk", "view_conversation")
    photo = upload(as_(ann), chat).json()
    assert as_(ann).get(photo["url"]).content == b"photo of 1024"
    assert desk.get(photo["url"]).status_code == 404
    hand_off(chat)
    chat.say("Torn", photos=[photo["id"]])
    assert photo["url"] in desk.get(f"/admin/chat/conversation/{chat.id}/change/").text
    shown = desk.get(f"{photo['url']}?large")
    assert shown.content == b"photo of 2048"
    assert "no-store" in shown["Cache-Control"]
    for stranger in (Client(), as_(person("bob")), staff_client(person, "packer")):
        assert stranger.get(photo["url"]).status_code == 404


def test_nobody_uploads_to_or_sends_from_anothers_conversation(connect, person):
    ann, bob = person(), person("bob")
    hers, his = connect(ann), connect(bob)
    assert upload(as_(bob), hers).status_code == 404
    frames = his.say("Mine", photos=[upload(as_(ann), hers).json()["id"]])
    assert frames.types == ["error", "done"]
    assert not Photo.objects.get().is_sent


def test_a_guests_cookie_uploads_only_from_the_sites_own_pages(connect, settings):
    guest = Client(enforce_csrf_checks=True, headers={"Host": "testserver"})
    guest.get("/chat/session/")
    chat = connect(guest)
    assert upload(guest, chat).status_code == 400
    assert upload(guest, chat, Origin="https://elsewhere.example").status_code == 400
    assert upload(guest, chat, Origin="http://testserver").status_code == 201

    settings.CLERK = {**settings.CLERK, "ORIGINS": ["https://app.example"]}
    for origin, allowed in {"https://app.example": True, "https://no.example": False}.items():
        asked = guest.options(f"/chat/photos/{chat.id}/", headers={"Origin": origin})
        assert ("Access-Control-Allow-Origin" in asked) is allowed


def test_photos_are_limited_in_kind_size_number_and_rate(connect, person, limits):
    limits(PHOTO_BYTES=10, PHOTOS_PER_CONVERSATION=1, PHOTOS_PER_HOUR=5)
    chat, client = connect(ann := person()), as_(ann)
    assert upload(client, chat, b"text").json()["message"] == "That is no picture."
    assert "too large" in upload(client, chat, b"photo" * 3).json()["message"]
    first = upload(client, chat).json()
    assert "up to 1 photos" in upload(client, chat).json()["message"]
    assert chat.say("Five", photos=[first["id"]] * 5).one("error")["code"] == "bad_frame"
    client.delete(first["url"])
    assert upload(client, chat).status_code == 201
    assert upload(client, chat).status_code == 429


def test_a_photo_is_exported_and_erased_with_its_conversation(connect, person):
    chat = connect(ann := person())
    sent, _unsent = (upload(as_(ann), chat).json() for _each in range(2))
    chat.say("", photos=[sent["id"]])
    as_(ann).delete(sent["url"])
    Photo.objects.update(created=timezone.now() - timedelta(hours=25))
    conversations.purge_expired()
    assert personal_data.export(ann)[0]["photos"] == {sent["id"]: data_url(b"photo of 2048")}
    chat.ask("delete", id=chat.id)
    assert not Photo.objects.exists()
