import pytest

from shop.reviews import favourites
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def names(client):
    return [row["name"] for row in client.get("/api/v1/favourites/").json()["results"]]


def test_favourites_are_kept_once_and_for_their_own_customer(api):
    mine, theirs = api(make.customer()), api(make.customer())
    mug, bowl = make.variant(name="Mug"), make.variant(name="Bowl")
    for each in (mug, mug, bowl):
        assert mine.put(f"/api/v1/favourites/{each.product_id}/").json()["is_favourite"]
    theirs.delete(f"/api/v1/favourites/{mug.product_id}/")
    assert (names(mine), names(theirs)) == (["Bowl", "Mug"], [])

    mine.delete(f"/api/v1/favourites/{mug.product_id}/")
    assert names(mine) == ["Bowl"]


def test_favourites_have_a_limit(api, monkeypatch):
    monkeypatch.setattr(favourites, "MAX_FAVOURITES", 1)
    client, first, second = api(make.customer()), make.variant(), make.variant()

    sent = [client.put(f"/api/v1/favourites/{v.product_id}/") for v in (first, first, second)]
    assert [each.status_code for each in sent] == [200, 200, 409]
