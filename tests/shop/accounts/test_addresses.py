import pytest
from django_countries import countries
from hypothesis import given
from hypothesis import strategies as st

from shop.accounts import addresses, postcodes, regions
from shop.accounts.addresses import BadAddress
from shop.accounts.models import Address
from shop.orders.models import Order
from tests.shop import factories as make

REFUSED = [
    ({"postcode": ""}, "postcode", "ZIP code is missing"),
    ({"postcode": "90210"}, "postcode", "90210 is in California, not Oregon"),
    ({"country": "DE", "region": "", "postcode": "1"}, "postcode", "should be like 26133"),
    ({"region": "Calfornia", "postcode": "90210"}, "region", "Did you mean California?"),
    ({"region": ""}, "region", "State is missing"),
    ({"country": "CA", "region": "Ontario", "postcode": "V8X 3X4"}, "postcode", "British Columbia"),
    ({"country": "ES", "region": "Cataluña", "postcode": "28013"}, "postcode", "is in Madrid"),
    ({"city": ""}, "city", "Which town"),
    ({"vat_number": "DE136695977"}, "vat_number", "doesn’t look right"),
]


def checked(**fields):
    return addresses.checked(make.ADDRESS | fields)


@pytest.mark.parametrize(("fields", "at", "words"), REFUSED)
def test_a_wrong_address_is_refused_at_the_field_at_fault(fields, at, words):
    with pytest.raises(BadAddress) as refusal:
        checked(**fields)
    assert list(refusal.value.faults) == [at] and words in refusal.value.message


@pytest.mark.parametrize(
    ("country", "typed", "kept"),
    [
        ("US", ("or", "972011234"), ("OR", "97201-1234")),
        ("US", (" new york ", "10001"), ("new york", "10001")),
        ("US", ("Washington, D.C.", "20001"), ("Washington, D.C.", "20001")),
        ("US", ("AE", "09012"), ("AE", "09012")),
        ("CA", ("Québec", "h3z2y7"), ("Québec", "H3Z 2Y7")),
        ("BR", ("sao paulo", "01310100"), ("sao paulo", "01310-100")),
        ("JP", ("東京", "〒１００－０００１"), ("東京", "100-0001")),
        ("GB", ("Kent", "sw1a1aa"), ("Kent", "SW1A 1AA")),
        ("NL", ("", "1012ab"), ("", "1012 AB")),
        ("DE", ("", "D-10115"), ("", "10115")),
        ("LV", ("", "1073"), ("", "LV-1073")),
        ("PL", ("", "00950"), ("", "00-950")),
        ("ES", ("", "35017"), ("Las Palmas", "35017")),
        ("IT", ("Milan", "20121"), ("MI", "20121")),
        ("KR", ("", "03051"), ("", "03051")),
        ("HK", ("", ""), ("", "")),
        ("IE", ("Dublin 4", ""), ("Dublin 4", "")),
    ],
)
def test_an_address_is_taken_as_people_write_it(country, typed, kept):
    address = checked(country=country, region=typed[0], postcode=typed[1], city="São de la Rue")
    assert (address["region"], address["postcode"], address["city"]) == (*kept, "São de la Rue")
    assert addresses.checked(address) == address


def test_every_countrys_own_examples_and_regions_are_taken():
    for country in countries.countries:
        for example in filter(None, addresses.layout(country).examples):
            assert addresses.tidy_postcode(example.lower(), country), (country, example)
        for each in regions.listed(country).values():
            assert regions.find(country, each.written) == regions.find(country, each.name) == each


@given(st.sampled_from(["US", "GB", "ES", "HK", "JP"]), st.text(max_size=20))
def test_no_text_breaks_the_check(country, text):
    try:
        address = checked(country=country, region=text, postcode=text, vat_number=text)
    except BadAddress:
        return
    assert addresses.checked(address) == address


@pytest.mark.parametrize(
    ("country", "typed", "kept"),
    [
        ("DE", "de 136.695.976", "DE136695976"),
        ("DE", "136695976", "DE136695976"),
        ("AT", "U13585627", "ATU13585627"),
        ("GR", "094259216", "EL094259216"),
        ("DE", "FR 40 303 265 045", "FR40303265045"),
        ("HK", "1234-5678", "1234-5678"),
    ],
)
def test_a_vat_number_is_kept_with_its_country(country, typed, kept):
    postcode = next(iter(addresses.layout(country).examples), "")
    assert checked(country=country, postcode=postcode, vat_number=typed)["vat_number"] == kept


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("90210", "90210-1234", "90211"),
        ("pa2", "PA2 7AB", "PA20 9AB"),
        ("PA20...PA38", "PA34 4AB", "PA2 7AB"),
        ("PA2 ... PA19", "PA9 1AB", "ZE1 0AA"),
        ("00-001...04-999", "04-100", "05-100"),
        ("1000...1099", "1012 AB", "1100 AB"),
        ("972*", "97201", "19720"),
    ],
)
def test_a_pattern_covers_the_postcodes_that_a_merchant_means(pattern, inside, outside):
    [only] = postcodes.patterns(pattern)
    assert only.matches(inside) and not only.matches(outside)


@pytest.mark.parametrize(("fields", "at", "_words"), REFUSED[:4])
def test_every_operation_that_takes_an_address_checks_it(api, fields, at, _words):
    user = make.customer()
    order, wrong = make.order(user, {make.variant(): 1}), make.ADDRESS | fields
    client, new = api(user), {"new_address": wrong}
    answers = [
        client.post("/api/v1/addresses/", wrong),
        client.patch(f"/api/v1/addresses/{user.addresses.get().pk}/", fields),
        client.post("/api/v1/orders/quote/", new),
        client.post("/api/v1/orders/quote/", {"billing_address": wrong}),
        client.post(f"/api/v1/orders/{order.pk}/address/", new),
        api(make.owner()).post(f"/api/v1/staff/orders/{order.pk}/address/", new),
    ]
    assert {each.json()["errors"][0]["attr"].split(".")[-1] for each in answers} == {at}


def test_an_address_stored_unchecked_is_read_and_shipped_to_but_corrected_before_it_is_reused(
    api, books
):
    user, variant = make.customer(), make.variant()
    order, client = make.order(user, {variant: 1}), api(user)
    for model in (Address, Order):
        model.objects.update(region="Oregn", postcode="")
    make.deliver(order)
    [saved] = client.get("/api/v1/addresses/").json()["results"]
    path = f"/api/v1/addresses/{saved['id']}/"
    assert client.patch(path, {"is_default": True}).json()["region"] == "Oregn"

    client.post("/api/v1/cart/items/", {"variant": variant.pk})
    [refusal] = client.post("/api/v1/orders/", {"payment": "deposit"}).json()["errors"]
    assert refusal["code"] == "address_needs_correcting" and "Oregon?" in refusal["detail"]
    client.patch(path, {"region": "Oregon", "postcode": "97201"})
    assert client.post("/api/v1/orders/", {"payment": "deposit"}).status_code == 201
