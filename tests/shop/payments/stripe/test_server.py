"""The test server must be strict, or the other tests prove little."""

import pytest
import stripe

from shop.payments.stripe import api

INTENT = {"amount": 1000, "currency": "usd"}


@pytest.mark.parametrize(
    "request_",
    [
        INTENT | {"payment_method_types": ["card"]},
        INTENT | {"shipping": {"name": "Sam", "address": {"town": "Portland"}}},
        INTENT | {"amount": "10.00"},
        INTENT | {"allowed_payment_method_types": ["cheque"]},
        {"amount": 1000},
    ],
)
def test_it_refuses_what_the_api_does_not_publish(request_):
    with pytest.raises(stripe.InvalidRequestError):
        api.v1().payment_intents.create(request_)


def test_it_honours_a_key_for_a_day(wait):
    def create(request):
        return api.v1().payment_intents.create(request, {"idempotency_key": "k"}).id

    first = create(INTENT)
    assert create(INTENT) == first
    with pytest.raises(stripe.IdempotencyError):
        create(INTENT | {"amount": 2000})
    wait(hours=25)
    assert create(INTENT) != first


def test_it_refuses_an_over_refund(paid):
    with pytest.raises(stripe.InvalidRequestError):
        api.v1().refunds.create({"payment_intent": paid()[1].reference, "amount": 5001})
