import pytest
from django.db import IntegrityError, transaction

from shop.deposits import services
from shop.deposits.models import Deposit, Entry
from shop.payments import sandbox, sources
from tests.shop import factories as make
from tests.shop.trade import balance, refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


def test_a_top_up_counts_once_and_only_when_it_is_paid(later):
    user = make.customer("10.00")
    payment = services.top_up(user, 2500, sources.choose(user, "card"))
    assert balance(user) == "10.00"
    sandbox.pay(payment)
    sandbox.pay(payment)
    assert balance(user) == "35.00"


def test_a_top_up_that_arrives_after_it_expired_is_still_added(later):
    user = make.customer("0")
    payment = services.top_up(user, 2500, sources.choose(user, "card"))
    later(days=1)
    sandbox.pay(payment)
    assert balance(user) == "25.00"


def test_a_deposit_cannot_top_itself_up():
    user = make.customer()
    with refused("invalid"):
        services.top_up(user, 100, sources.choose(user, "deposit"))


def test_an_adjustment_needs_a_reason_and_cannot_overdraw():
    user = make.customer("10.00")
    with refused("required"):
        services.adjust(user, 100, " ", by=None)
    with refused("deposit_too_low"):
        services.adjust(user, -1001, "Correction", by=None)
    with pytest.raises(IntegrityError), transaction.atomic():
        Deposit.objects.update(balance=-1)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda: Entry.objects.get().save(),
        lambda: Entry.objects.get().delete(),
        lambda: Entry.objects.update(amount=1),
        lambda: Entry.objects.all().delete(),
    ],
)
def test_the_ledger_is_append_only(tamper):
    make.customer()
    with pytest.raises(TypeError, match="append-only"):
        tamper()


def test_cards_cannot_be_tried_on_top_ups_without_end(time_machine):
    time_machine.move_to("2030-01-01 10:00+00:00")
    user = make.customer()
    card = sources.choose(user, "card")
    for _ in range(30):
        services.top_up(user, 100, card)
    with refused("throttled"):
        services.top_up(user, 100, card)
