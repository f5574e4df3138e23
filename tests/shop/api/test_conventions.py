"""What holds for every operation: keys, previews, errors, limits and signing in."""

import pytest
from rest_framework.test import APIClient

from shop.accounts.models import ApiToken
from shop.core.models import IdempotencyKey
from shop.deposits import services as deposits
from shop.orders.models import Order
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.api.operations import operations
from tests.shop.trade import balance, in_stock

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]
PAY = {"payment": "deposit"}


@pytest.fixture
def user(db):
    return make.customer()


@pytest.fixture
def client(api, user):
    return api(user)


def add(client, variant, key=None, quantity=1):
    headers = {"Idempotency-Key": key} if key else {}
    body = {"variant": variant.pk, "quantity": quantity}
    return client.post("/api/v1/cart/items/", body, headers=headers)


def fault(response):
    return response.status_code, response.json()["errors"][0]["code"]


def test_every_write_takes_an_idempotency_key():
    writes = [each for each in operations() if each.path.startswith("/api/") and each.writes]
    assert len(writes) > 20
    assert [each.id for each in writes if "Idempotency-Key" not in each.headers] == []


def test_every_preview_is_a_read_with_the_same_arguments():
    by_id = {each.id: each for each in operations()}
    for each in by_id.values():
        if preview := by_id.get(each.agent.get("preview")):
            assert not preview.writes
            assert "If-Match" in each.headers
            assert (
                preview.body.get("properties", {}).keys() == each.body.get("properties", {}).keys()
            )
        else:
            assert "preview" not in each.agent


def test_a_repeated_key_changes_nothing_and_belongs_to_one_user_and_one_request(api, client):
    variant = make.variant()
    assert add(client, variant, "k").json() == add(client, variant, "k").json()
    assert client.get("/api/v1/cart/").json()["count"] == 1
    assert fault(add(client, variant, "k", quantity=2)) == (400, "idempotency_key_reused")
    assert add(api(make.customer()), variant, "k").json()["count"] == 1


def test_a_refused_request_does_not_use_up_its_key(client, user):
    add(client, make.variant("1500.00"))
    key = {"Idempotency-Key": "k"}
    assert fault(client.post("/api/v1/orders/", PAY, headers=key)) == (409, "deposit_too_low")
    assert not IdempotencyKey.objects.exists()
    deposits.adjust(user, 50000, "Top-up", by=None)
    assert client.post("/api/v1/orders/", PAY, headers=key).status_code == 201


def test_a_known_key_is_replayed_before_if_match_is_compared(client, user):
    add(client, make.variant("50.00"))
    tag = client.post("/api/v1/orders/quote/", PAY)["ETag"]
    headers = {"Idempotency-Key": "k", "If-Match": tag}
    first, second = (client.post("/api/v1/orders/", PAY, headers=headers) for _ in range(2))
    assert (first.status_code, first.json()) == (201, second.json())
    assert balance(user) == "950.00"


@pytest.mark.parametrize(
    "move",
    [
        lambda user: Variant.objects.update(regular_price=4999),
        lambda user: user.addresses.update(line1="Elsewhere"),
        lambda user: make.tax("1"),
        lambda user: make.shipping("1.00"),
    ],
)
def test_if_match_covers_all_that_the_quote_showed(client, user, move):
    add(client, make.variant("50.00"))
    tag = client.post("/api/v1/orders/quote/", PAY)["ETag"]
    move(user)
    assert fault(client.post("/api/v1/orders/", PAY, headers={"If-Match": tag})) == (412, "changed")
    assert not Order.objects.exists()


def test_a_preview_says_what_would_happen_and_changes_nothing(client, user, later, mailoutbox):
    variant = make.variant("50.00", 5, name="Mug")
    order = make.order(user, {variant: 2})
    later()
    mailoutbox.clear()
    preview = client.post(f"/api/v1/orders/{order.pk}/cancel/preview/", {})
    later()
    steps = ["Cancelled: 2 × Mug.", "Refund of $100.00 (Deposit)."]
    assert preview.json()["steps"] == steps
    assert (balance(user), in_stock(variant), mailoutbox) == ("900.00", 3, [])
    done = client.post(
        f"/api/v1/orders/{order.pk}/cancel/", {}, headers={"If-Match": preview["ETag"]}
    )
    assert [event["text"] for event in done.json()["history"][-2:]] == steps


def test_a_swap_whose_price_has_moved_since_its_preview_is_refused(client, user):
    old = make.variant("50.00")
    new = make.variant("55.00", of=old)
    order = make.order(user, {old: 1})
    path = f"/api/v1/orders/{order.pk}/swap/"
    body = {"items": [{"line": order.lines.get().pk, "variant": new.pk}]}
    tag = client.post(f"{path}preview/", body)["ETag"]
    Variant.objects.filter(pk=new.pk).update(regular_price=9900)
    assert fault(client.post(path, body, headers={"If-Match": tag})) == (412, "changed")
    assert balance(user) == "950.00"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"{", (400, "parse_error")),
        (b"[" * 100_000, (400, "parse_error")),
        (b"[]", (400, "invalid")),
        (b'{"variant": 99999999999999999999999}', (400, "invalid")),
        (b'{"variant": 1, "quantity": 1000}', (400, "max_value")),
        (b" " * 3_000_000, (413, "too_large")),
    ],
    ids=["cut", "deep", "list", "huge id", "quantity", "large"],
)
def test_bad_input_gets_an_error_of_the_one_shape(client, body, expected):
    assert (
        fault(client.post("/api/v1/cart/items/", body, content_type="application/json")) == expected
    )


def test_an_unknown_path_gets_an_error_of_the_one_shape(client):
    assert fault(client.post("/api/v1/orders")) == (404, "not_found")


@pytest.mark.parametrize(
    "end",
    [
        lambda user, later: ApiToken.objects.all().delete(),
        lambda user, later: type(user).objects.update(is_active=False),
        lambda user, later: later(days=91),
    ],
    ids=["revoked", "user disabled", "expired"],
)
def test_a_token_that_has_ended_is_refused_and_does_not_fall_back_to_a_guest(
    client, user, later, end
):
    end(user, later)
    assert fault(client.get("/api/v1/cart/")) == (401, "authentication_failed")


def test_a_guests_write_needs_the_csrf_token():
    guest, variant = APIClient(enforce_csrf_checks=True), make.variant()
    body = {"variant": variant.pk}
    assert guest.post("/api/v1/cart/items/", body, format="json").status_code == 403
    guest.cookies["csrftoken"] = "a" * 32
    sent = guest.post("/api/v1/cart/items/", body, format="json", headers={"X-CSRFToken": "a" * 32})
    assert sent.json()["count"] == 1


def test_money_has_the_currencys_own_precision(settings, api):
    settings.SHOP_CURRENCY = "JPY"
    client = api(make.customer("1000"))
    add(client, make.variant("80"))
    assert client.post("/api/v1/orders/", PAY).json()["total"] == "80"
    top_up = client.post("/api/v1/deposit/top-ups/", {"amount": "0.5", "payment": "card"})
    assert fault(top_up) == (400, "invalid")


@pytest.mark.parametrize("country", ["US", "us", "USA", "United States"])
def test_a_country_is_taken_by_its_code_or_its_name(client, country):
    saved = client.post("/api/v1/addresses/", make.ADDRESS | {"country": country})
    assert saved.json()["country"] == "US"


def test_an_answer_says_what_was_just_done_and_what_comes_next(client, user):
    order = make.deliver(make.order(user, {make.variant("50.00", name="Mug"): 1}))
    items = [{"line": order.lines.get().pk}]
    answer = client.post(f"/api/v1/orders/{order.pk}/return/", {"items": items}).json()
    assert answer["last_change"] == [
        "Return requested: 1 × Mug.",
        "We will answer by email. Please wait for that before you send anything.",
        "Once we have it back, we refund $50.00 (Deposit).",
    ]
    assert "No money moves" in answer["returns"][0]["next_step"]
