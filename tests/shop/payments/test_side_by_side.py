import pytest
from django.core import checks

from chat.core import runtime
from chat.display import forms
from shop.orders import amendments, funds
from shop.payments import charges, sources
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import Status
from shop.payments.sandbox import SandboxGateway, save_method
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh, refund_rows
from tests.shop.trade import by_customer, line_ids, refused

pytestmark = pytest.mark.usefixtures("books")


class Wallet(Gateway):
    """With only what the first release's guide asked for."""

    name = "wallet"
    kind = Kind.CARD

    @property
    def label(self):
        return "Purse Pay"

    def charge(self, payment):
        return Outcome(Status.SUCCEEDED, payment.key.hex)

    def refund(self, refund):
        return Outcome(Status.SUCCEEDED, refund.key.hex)


class Retired(SandboxGateway):
    def is_offered(self):
        return False


class Nameless(Wallet):
    name = ""


class Impostor(Wallet):
    name = "saved"


class Cheque(Wallet):
    kind = Kind.BANK_TRANSFER


class Kindless(Wallet):
    kind = None


class Unfinished(Gateway):
    pass


@pytest.fixture
def add(settings):
    def gateway(name, at=99):
        settings.SHOP_GATEWAYS = list(settings.SHOP_GATEWAYS)
        settings.SHOP_GATEWAYS.insert(at, f"{__name__}.{name}")

    return gateway


def ways(api):
    rows = api().get("/api/v1/payment-options/").json()["results"]
    return [(row["payment"], row["name"]) for row in rows]


def top_up(api, choice):
    body = {"amount": "5.00", "payment": choice}
    return api(factories.customer()).post("/api/v1/deposit/top-ups/", body)


def test_a_further_gateway_goes_by_its_name_and_card_keeps_its_meaning(add, api):
    add("Wallet")
    assert ways(api) == [("card", "Play-money card"), ("wallet", "Purse Pay")]
    assert [top_up(api, each).json()["method"] for each in ("card", "wallet")] == [
        "Play-money card",
        "Purse Pay",
    ]
    assert [top_up(api, each).status_code for each in ("purse", ["wallet"], "")] == [400] * 3


def test_a_gateway_that_is_listed_first_answers_to_card_and_to_its_name(add, api):
    add("Wallet", at=0)
    assert ways(api) == [("card", "Purse Pay"), ("sandbox", "Play-money card")]
    assert {top_up(api, each).json()["method"] for each in ("card", "wallet")} == {"Purse Pay"}


def test_a_retired_gateway_is_not_offered_and_still_refunds(add, api, later):
    order, payment = buy()
    charges.record(payment, Outcome(Status.SUCCEEDED))
    add("Retired", at=0)
    add("Wallet")
    assert ways(api) == [("wallet", "Purse Pay")]
    assert sources.choose(None, "card").gateway.name == "wallet"
    with refused("payment_not_offered"):
        sources.choose(None, "sandbox")
    cancel(order)
    later()
    assert refund_rows() == [("sandbox", 5000, "succeeded")]


def test_a_retired_gateway_charges_no_saved_card_and_no_difference(add, api, later):
    user, small = factories.customer(), factories.variant("50.00")
    card, large = save_method(user), factories.variant("60.00", of=small)
    order = factories.order(user, {small: 1}, "saved")
    later()
    add("Retired", at=0)
    offered = api(user).get("/api/v1/payment-options/").json()["results"]
    assert [row["payment"] for row in offered] == ["deposit"]
    with refused("payment_not_offered"):
        sources.choose(user, "saved", card.pk)
    by_customer(order, amendments.swap, [amendments.Swap(line_ids(order)[0], large.pk)], None)
    assert (order.due, funds.payments_of(order).count()) == (1000, 1)
    by_customer(order, funds.pay, sources.choose(user, "deposit"))
    assert order.due == 0
    assert api(user).delete(f"/api/v1/saved-methods/{card.pk}/").status_code == 204


def test_a_difference_and_the_refund_go_through_the_gateway_that_was_chosen(add, later):
    add("Wallet")
    small = factories.variant("50.00")
    order = factories.order(factories.customer(), {small: 1}, "wallet")
    later()
    large = factories.variant("60.00", of=small)
    by_customer(order, amendments.swap, [amendments.Swap(line_ids(order)[0], large.pk)], None)
    later()
    assert fresh(order).due == 0
    assert [each.gateway for each in funds.payments_of(order)] == ["wallet", "wallet"]
    cancel(order)
    later()
    assert refund_rows() == [("wallet", 5000, "succeeded"), ("wallet", 1000, "succeeded")]


def test_the_chats_own_form_offers_it_by_its_label(add, settings):
    add("Wallet")
    settings.CLERK = dict(settings.CLERK)  # so that the tools are made again
    form = forms.render(forms.Asking(runtime.site().toolbox["deposit_top_up"], {}))
    assert 'value="wallet">Purse Pay<' in form


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Walet", 'does not define a "Walet"'),
        ("Unfinished", "charge"),
        ("Nameless", "give it a `name`"),
        ("Kindless", "give it a `kind`"),
        ("Cheque", "could not mark its payments as paid"),
        ("Impostor", "means another way to pay"),
    ],
)
def test_a_gateway_that_cannot_work_is_named_by_the_checks(add, name, said):
    add(name)
    [fault] = checks.run_checks(tags=["gateways"])
    assert name in fault.msg and said in fault.msg
