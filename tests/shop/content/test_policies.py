import pytest

from shop.content import policies
from shop.content.models import Policy
from shop.core.models import Shop

pytestmark = pytest.mark.django_db

DELIVERY = """\
## Times

Parcels take:

- 3 days at home
- 10 days abroad

## Customs

The buyer pays any import duties.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_search_quotes_the_passage_that_answers_it(api, newline):
    Policy.objects.create(title="Delivery", slug="delivery", body=DELIVERY.replace("\n", newline))

    found = api().get("/api/v1/policy-passages/", {"q": "who pays import duty?"}).json()["results"]
    assert found[0] == {
        "policy": "Delivery",
        "heading": "Customs",
        "text": "The buyer pays any import duties.",
        "url": "/policies/delivery/",
    }
    assert policies.search("abroad")[0].text == "Parcels take:\n- 3 days at home\n- 10 days abroad"


def test_a_search_finds_nothing_where_the_shop_has_published_nothing(api):
    Policy.objects.create(title="Warranty", slug="warranty", body="Two years.", is_published=False)

    assert policies.search("is there a warranty?") == []
    assert api().get("/api/v1/policies/warranty/").status_code == 404


def test_the_return_period_is_quoted_from_the_shops_settings():
    Shop.objects.filter(pk=Shop.current().pk).update(return_days=45)

    assert "45 days" in policies.search("how long do I have to return something?")[0].text


def test_markup_in_a_policy_stays_text():
    html = policies.html(Policy(body="**Bold** <script>x()</script> [a](javascript:x())"))

    assert "<strong>Bold</strong>" in html
    assert "<script" not in html and "href" not in html
