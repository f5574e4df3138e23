from datetime import timedelta

import httpx2
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from chat.models import Photo
from shop.accounts import tokens
from shop.privacy import erasure
from shop.refunds import decisions, evidence, requests
from shop.refunds.models import Return, ReturnPhoto
from tests.shop import factories as make
from tests.shop.core.test_photos import shot
from tests.shop.staff import in_role, member
from tests.shop.trade import by_customer


@pytest.fixture
def order(db):
    make.shipping()
    return make.deliver(make.order(make.customer("105.00"), {make.variant(): 2}))


def ask_to_return(order):
    by_customer(order, requests.request_return, {order.lines.get().pk: 1})
    return order.returns.first()


def add(client, request, content):
    file = SimpleUploadedFile("IMG_0001.HEIC", content)
    return client.post(f"/returns/{request.pk}/photos/", {"photo": file})


def test_a_chats_photo_goes_onto_its_return_and_outlives_the_chat(server, chat_of, order):
    chat, token = chat_of(order.customer), tokens.issue(order.customer, "Phone")

    def send(content):
        url, headers = f"{server.url}/chat/photos/{chat.id}/", {"Authorization": f"Bearer {token}"}
        photo = httpx2.post(url, content=content, headers=headers, trust_env=False).json()
        assert "orders_return" in chat.say("", photos=[photo["id"]]).one("suggestions")["html"]

    def return_one():
        items = [{"line": order.lines.get().pk, "quantity": 1}]
        chat.approve(chat.call("orders_return", id=order.pk, items=items).one("approval"))
        return order.returns.first()

    # As large as a phone's, and above the limit on other requests.
    send(shot() + bytes(6_000_000))
    first, second = return_one(), return_one()
    assert (first.photos.count(), second.photos.count()) == (1, 0)
    send(shot(colour="green"))
    added = chat.approve(chat.call("returns_photos_create", id=first.pk).one("approval"))
    assert "2 photos" in added.one("tool_result")["html"]
    chat.ask("delete", id=chat.id)
    assert (Photo.objects.count(), ReturnPhoto.objects.count()) == (0, 2)


def test_a_returns_photo_is_for_its_customer_and_staff_who_see_returns(signed_in, order):
    request, own = ask_to_return(order), signed_in(order.customer)
    assert f"/returns/{request.pk}/photos/" in own.get(order.get_absolute_url()).text
    for _twice in range(2):
        assert add(own, request, shot("HEIF")).status_code == 302
    url, packer = ReturnPhoto.objects.get().get_absolute_url(), signed_in(in_role("Warehouse"))
    assert url in packer.get(f"/admin/refunds/return/{request.pk}/change/").text
    for reader in (own, packer):
        assert reader.get(url)["Content-Type"] == "image/jpeg"
        assert "no-store" in reader.get(url)["Cache-Control"]
    for stranger in (Client(), signed_in(make.customer()), signed_in(member("orders.view_order"))):
        assert stranger.get(url).status_code == stranger.post(url).status_code == 404
        assert add(stranger, request, shot()).status_code == 404
    own.post(url)
    assert not ReturnPhoto.objects.exists()


def test_a_bad_file_a_ninth_photo_and_a_closed_return_are_refused(signed_in, order, api):
    request, own = ask_to_return(order), signed_in(order.customer)
    assert "Use an undamaged JPEG" in add(own, request, b"%PDF").text
    without = api(order.customer).post(f"/api/v1/returns/{request.pk}/photos/")
    assert without.json()["errors"][0]["code"] == "no_photo"
    evidence.attach(request, [bytes([number]) for number in range(8)])
    assert "up to 8 photos" in add(own, request, shot()).text
    by_customer(order, decisions.cancel, request.pk)
    assert "cannot change" in add(own, request, shot()).text
    assert own.post(request.photos.first().get_absolute_url()).status_code >= 400
    assert request.photos.count() == 8


def test_a_returns_photo_is_exported_and_goes_with_the_account_or_after_a_year(order, api):
    request = ask_to_return(order)
    evidence.attach(request, [b"old", b"new"])
    request.photos.filter(pk=request.photos.first().pk).update(
        created=timezone.now() - timedelta(days=366)
    )
    evidence.forget_old()
    assert request.photos.count() == 2
    by_customer(order, decisions.cancel, request.pk)
    evidence.forget_old()
    exported = api(order.customer).get("/api/v1/account/export/").json()["more"]["return_photos"]
    assert exported == [{"return": request.pk, "photo": "data:image/jpeg;base64,bmV3"}]
    erasure.erase(order.customer)
    assert (Return.objects.count(), ReturnPhoto.objects.count()) == (1, 0)
