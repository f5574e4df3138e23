import re

import pytest
from allauth.account.models import EmailAddress

from shop.accounts.shopper import Shopper
from shop.api.privacy import describe
from shop.carts import services as carts
from shop.orders import checkout, funds
from shop.privacy import erasure
from shop.refunds import cancellations
from shop.reviews import services as reviews
from shop.reviews.models import Review
from tests.shop import factories as make
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import by_staff, refused

PAT = "pat@example.com"


@pytest.fixture
def mug(db):
    return make.variant(name="Mug")


def as_guest(variant, is_paid=True):
    guest = Shopper(guest="pat")
    carts.add(guest, variant.pk)
    order = checkout.place(guest, checkout.Choices("card", new_address=make.ADDRESS, email=PAT))
    if is_paid:
        by_staff(order, funds.mark_paid, "Cash")
    return order


def test_a_guest_reviews_through_the_link_in_the_delivered_email(mug, later, mailoutbox, client):
    order, guest, field = as_guest(mug), Visitor(), f"p{mug.product_id}"
    make.deliver(order)
    later()
    assert guest.open(f"/orders/{order.pk}/review/").status == 404
    page = guest.open(re.search(r"/orders/\S+/review/", mailoutbox[-1].body)[0])
    assert page.path in guest.open(order.get_absolute_url()).links
    assert guest.press(page, "Publish").fault_at(f"{field}-rating")
    page = guest.press(page, "Publish", {f"{field}-rating": 2, f"{field}-text": "<b>Small</b>"})
    page = guest.press(page, "Change your review", {f"{field}-rating": 4})
    assert Review.objects.get().rating == 4
    public = Visitor().open(mug.product.get_absolute_url())
    assert "Sam S." in public.text and "<b>Small</b>" in public.text and PAT not in public.html
    client.force_login(make.owner())
    assert PAT in client.get("/admin/reviews/review/").text
    assert client.get("/api/v1/staff/reviews/").json()["results"][0]["customer"] is None
    guest.press(page, "Delete it")
    assert not Review.objects.exists()


def test_a_guest_reviews_only_what_was_paid_for_and_not_cancelled(mug):
    unpaid, cancelled, paid = as_guest(mug, is_paid=False), as_guest(mug), as_guest(make.variant())
    by_staff(cancelled, cancellations.cancel)
    for order in (unpaid, cancelled, paid):
        assert mug.product not in reviews.reviewable(order)
        with refused("not_a_buyer"):
            reviews.write(order, mug.product_id, 5)


def test_one_address_has_one_review_which_only_its_proven_owner_takes_over(mug):
    first, second = make.deliver(as_guest(mug)), make.deliver(as_guest(mug))
    reviews.write(first, mug.product_id, 5)
    with refused("already_reviewed"):
        reviews.write(second, mug.product_id, 1)
    with refused("already_reviewed"):
        reviews.delete(second, mug.product_id)
    user = make.customer("50.00", PAT)
    assert reviews.own(user, mug.product_id) is None
    EmailAddress.objects.create(user=user, email=PAT, verified=True)
    make.deliver(make.order(user, {mug: 1}))
    reviews.write(user, mug.product_id, 3)
    assert [each["rating"] for each in describe(user)["reviews"]] == [3]
    erasure.erase(user)
    assert not Review.objects.exists()
