"""Sorting by rating."""

import pytest

from shop.accounts.models import User
from shop.privacy import erasure
from shop.reviews import ratings
from shop.reviews.models import Review
from tests.shop import factories as make
from tests.shop.sales.shelf import names, product

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def rated(name, *stars):
    made = product(name)
    for number, rating in enumerate(stars):
        user = User.objects.create(email=f"{made.handle}{number}@example.com")
        Review.objects.create(product=made, user=user, rating=rating)
    return made


def test_one_five_star_review_does_not_beat_a_hundred_that_are_nearly_as_good(api):
    rated("Proven mug", *[5, 5, 5, 5, 4] * 20)
    rated("Lucky mug", 5)
    rated("Poor mug", 2, 1, 2)
    rated("New mug")
    expected = ["Proven mug", "Lucky mug", "Poor mug", "New mug"]
    assert names(sort="rating") == names("top-rated mugs") == expected
    rows = api().get("/api/v1/products/", {"sort": "rating"}).json()["results"]
    assert (rows[0]["rating"], rows[0]["reviews"]) == ("4.8", 100)
    assert "rating" not in rows[-1]


def test_a_review_stops_counting_however_it_is_hidden_or_goes(api, client):
    review, owner = rated("Liked", 5).reviews.get(), make.owner()
    rated("Fair", 3)
    client.force_login(owner)

    def in_bulk(action):
        chosen = {"action": action, "_selected_action": review.pk}
        client.post(f"/admin/reviews/review/?is_hidden__exact={int(action == 'show')}", chosen)

    for change, first in [
        (lambda: api(owner).post(f"/api/v1/staff/reviews/{review.pk}/hide/", {}), "Fair"),
        (lambda: in_bulk("show"), "Liked"),
        (lambda: in_bulk("hide"), "Fair"),
        (lambda: client.post(f"/admin/reviews/review/{review.pk}/change/", {}), "Liked"),
        (lambda: erasure.erase(review.user), "Fair"),
    ]:
        change()
        assert names(sort="rating")[0] == first


def test_reviews_from_before_an_upgrade_count():
    old, _new = product("Old"), product("New")
    Review.objects.bulk_create([Review(product=old, user=make.customer(), rating=4)])
    ratings.refresh_missing()
    assert names(sort="rating") == ["Old", "New"]
