import pytest

from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.reviews import questions
from shop.reviews import services as reviews
from tests.shop import factories as make
from tests.shop.staff import in_role

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]

STAFF = "/api/v1/staff"
TEN_OFF = {"code": "ten", "kind": "percent", "percent": "10"}
HUGE = 10**30


@pytest.fixture
def staff(api):
    return api(in_role("Manager"))


def test_a_coupon_made_by_staff_works_at_the_checkout(api, staff):
    mug, user = make.variant("50.00"), make.customer()
    made = staff.post(f"{STAFF}/coupons/", TEN_OFF | {"cap": "4.50", "products": [mug.product_id]})
    assert made.json()["summary"] == "10% off, up to $4.50"
    Coupon.objects.update(is_public=True)

    api(user).post("/api/v1/cart/items/", {"variant": mug.pk, "quantity": 1})
    assert api(user).get("/api/v1/coupons/best/").json()["saves"] == "4.50"


def test_a_change_touches_only_the_fields_that_are_sent(staff):
    product = make.variant().product
    coupon = make.coupon("FIVE", amount="5.00", total_limit=3, products=[product])

    shown = staff.patch(f"{STAFF}/coupons/{coupon.pk}/", {"total_limit": None}).json()
    assert (shown["amount"], shown["total_limit"], shown["products"]) == (
        "5.00",
        None,
        [product.pk],
    )


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("coupons", TEN_OFF | {"code": "taken"}, "code"),
        ("coupons", TEN_OFF | {"code": "a b"}, "code"),
        ("coupons", TEN_OFF | {"percent": "101"}, "percent"),
        ("coupons", TEN_OFF | {"amount": "5"}, "amount"),
        ("coupons", TEN_OFF | {"cap": "0.001"}, "cap"),
        ("coupons", TEN_OFF | {"minimum_spend": None}, "minimum_spend"),
        ("coupons", TEN_OFF | {"total_limit": HUGE}, "total_limit"),
        ("coupons", TEN_OFF | {"products": [999]}, "products"),
        ("coupons", TEN_OFF | {"starts": "0001-01-01T00:00"}, "starts"),
        ("shipping-methods", {"zone": 999, "name": "Post"}, "zone"),
        ("shipping-zones", {"name": "Afar", "countries": ["XX"]}, "countries.0"),
        ("tax-rates", {"country": "US", "region": "Atlantis", "percent": "5"}, "region"),
        (
            "tax-rates",
            {"country": "us", "region": "california", "percent": "5"},
            "non_field_errors",
        ),
        ("policies", {"title": "T", "slug": "t", "body": "x" * 100_001}, "body"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_model_finds_invalid_is_refused_by_field(staff, route, body, field):
    make.coupon("TAKEN"), make.tax("7", region="CA")

    response = staff.post(f"{STAFF}/{route}/", body)
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, field)


def test_a_coupon_that_was_used_cannot_be_deleted(staff):
    used, unused = make.coupon("USED"), make.coupon("UNUSED")
    used.uses.create(order=1, email="a@example.com")

    sent = [staff.delete(f"{STAFF}/coupons/{pk}/") for pk in (used.pk, unused.pk, HUGE)]
    assert [each.status_code for each in sent] == [409, 204, 404]


def test_shipping_and_tax_set_up_by_staff_price_an_order(staff):
    zone = staff.post(f"{STAFF}/shipping-zones/", {"name": "Home", "countries": ["us", "Canada"]})
    assert sorted(zone.json()["countries"]) == ["CA", "US"]
    method = {"zone": zone.json()["id"], "name": "Post", "price": "5.00"}
    staff.post(f"{STAFF}/shipping-methods/", method)
    staff.post(f"{STAFF}/tax-rates/", {"country": "US", "region": "Oregon", "percent": "10"})

    assert make.order(make.customer(), {make.variant("20.00"): 1}).total == 2750


def test_the_shops_terms_change_but_never_its_currency(staff):
    shown = staff.patch(f"{STAFF}/shop/", {"return_days": 60, "currency": "JPY"}).json()

    assert (shown["return_days"], shown["currency"]) == (60, "USD")
    assert staff.patch(f"{STAFF}/shop/", {"email": "nonsense"}).status_code == 400


def test_an_adjustment_is_held_to_its_preview_and_cannot_overdraw(staff):
    user = make.customer("20.00")
    url, body = f"{STAFF}/customers/{user.pk}/deposit/", {"amount": "-15", "reason": "Mistake"}
    preview = staff.post(f"{url}adjust/preview/", body)
    assert preview.json()["steps"][:2] == [
        f"Take $15.00 from the deposit of {user.email}.",
        "It will hold $5.00.",
    ]
    more = staff.post(f"{url}adjust/", body | {"amount": "-16"}, HTTP_IF_MATCH=preview["ETag"])
    assert (more.status_code, deposits.balance(user)) == (412, 2000)

    assert staff.post(f"{url}adjust/", body, HTTP_IF_MATCH=preview["ETag"]).status_code == 200
    assert staff.post(f"{url}adjust/", body).status_code == 409
    assert staff.get(url).json()["balance"] == "5.00"


def test_staff_can_block_a_customer_but_grant_no_power_and_touch_no_colleague(api, staff):
    user = make.customer()
    theirs, url = api(user), f"{STAFF}/customers/{user.pk}/"
    make.order(user, {make.variant("12.00"): 2})
    wish = {"is_active": False, "is_staff": True, "is_superuser": True, "email": "me@example.com"}

    shown = staff.patch(url, wish).json()
    user.refresh_from_db()
    assert (shown["orders"], shown["spent"], shown["email"]) == (1, "24.00", user.email)
    assert not (user.is_active or user.is_staff or user.is_superuser or "me@" in user.email)
    assert theirs.get("/api/v1/account/").status_code == 401
    for colleague in (in_role("Support"), make.owner()):
        assert staff.patch(f"{STAFF}/customers/{colleague.pk}/", wish).status_code == 403


def test_staff_hide_reviews_and_answer_questions(staff):
    user, mug = make.customer(), make.variant()
    make.order(user, {mug: 1})
    review = reviews.write(user, mug.product_id, 1, "Spam")
    question = questions.ask(user, mug.product_id, "Why?")

    staff.post(f"{STAFF}/reviews/{review.pk}/hide/", {})
    assert not reviews.public(mug.product_id)
    assert len(staff.get(f"{STAFF}/questions/?unanswered=true").json()["results"]) == 1
    staff.post(f"{STAFF}/questions/{question.pk}/answer/", {"answer": "Because."})
    assert staff.get(f"{STAFF}/questions/?unanswered=true").json()["results"] == []
    assert questions.visible(mug.product_id).get().answer == "Because."
