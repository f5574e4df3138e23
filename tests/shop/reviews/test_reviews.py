from decimal import Decimal

import pytest

from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.orders.changes import Actor, changing
from shop.refunds import cancellations
from shop.reviews import products, ratings
from shop.reviews import services as reviews
from shop.reviews.models import Review
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.fixture
def mug():
    return make.variant("10.00")


def buyer_of(variant, **fields):
    user = make.customer(**fields)
    make.order(user, {variant: 1})
    return user


def test_only_someone_who_paid_for_a_product_can_review_it(mug):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    unpaid, cancelled = make.customer(), make.customer()
    make.order(unpaid, {mug: 1}, "bank_transfer")
    with changing(make.order(cancelled, {mug: 1}).pk, Actor()) as change:
        cancellations.cancel(change)

    for user in (make.customer(), unpaid, cancelled, buyer_of(make.variant())):
        with pytest.raises(ShopError, match="bought"):
            reviews.write(user, mug.product_id, 5)
    assert reviews.write(buyer_of(mug), mug.product_id, 5).pk


def test_a_second_review_replaces_the_first(api, mug):
    client, url = api(buyer_of(mug)), f"/api/v1/products/{mug.product_id}/reviews/"
    client.put(f"{url}mine/", {"rating": 1, "text": "Chipped"})
    client.put(f"{url}mine/", {"rating": 4, "text": "They replaced it"})

    shown = api().get(url).json()
    assert (shown["rating"], shown["reviews"]) == (4, 1)
    assert [each["text"] for each in shown["results"]] == ["They replaced it"]


def test_the_rating_rounds_a_half_up_and_leaves_out_hidden_reviews(mug):
    assert reviews.rating(products.on_sale(mug.product_id)) == reviews.Rating(0, None)
    for stars in (5, 4, 4, 4, 1):
        reviews.write(buyer_of(mug), mug.product_id, stars)
    Review.objects.filter(rating=1).update(is_hidden=True)
    ratings.refresh([mug.product_id])

    assert reviews.rating(products.on_sale(mug.product_id)) == reviews.Rating(4, Decimal("4.3"))


def test_neither_rewriting_nor_deleting_brings_a_hidden_review_back(mug):
    user = buyer_of(mug)
    reviews.write(user, mug.product_id, 1, "Spam")
    Review.objects.update(is_hidden=True)

    reviews.delete(user, mug.product_id)
    assert Review.objects.get().text == ""
    reviews.write(user, mug.product_id, 1, "Spam again")
    assert not reviews.public(mug.product_id)


@pytest.mark.parametrize(
    ("name", "author"),
    [("Sam de Vries", "Sam V."), ("Sam", "Sam"), ("", "A buyer"), ("sam@example.com", "A buyer")],
)
def test_a_review_never_shows_its_writers_email_or_full_name(api, mug, name, author):
    reviews.write(buyer_of(mug, name=name), mug.product_id, 5)

    response = api().get(f"/api/v1/products/{mug.product_id}/reviews/")
    assert response.json()["results"][0]["author"] == author
    assert b"@" not in response.content


def test_a_drafts_reviews_are_not_public(api, mug):
    reviews.write(buyer_of(mug), mug.product_id, 5)
    type(mug.product).objects.update(status="draft")

    assert api().get(f"/api/v1/products/{mug.product_id}/reviews/").status_code == 404
