import pytest

from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def test_staff_make_variants_arrange_pictures_and_duplicate(client):
    client.force_login(make.owner())
    product = make.variant("5.00", 1, barcode="0123").product
    red, blue = (f"https://example.com/{name}.png" for name in ("red", "blue"))

    def post(path, **body):
        return client.post(f"/api/v1/staff/products/{product.pk}/{path}/", body, "application/json")

    made = post("combinations", options="Colour: Red, Blue", price="6", stock=2).json()["variants"]
    assert [(x["price"], x["stock"], x["barcode"]) for x in made] == [
        ("5.00", 1, "0123"),
        ("6.00", 2, ""),
    ]
    post("pictures", image=red, shows="Red")
    assert post("pictures", image=blue, shows="Green").status_code == 400
    assert post("pictures", image=blue, place=1).json()["images"] == [blue, red]
    copy = post("duplicate", name="Other").json()
    assert (copy["name"], copy["status"], copy["images"]) == ("Other", "draft", [blue, red])
    assert [each["image"] for each in copy["variants"]] == [red, ""]
