from inspect import signature

import pytest
from django.core.exceptions import ImproperlyConfigured, PermissionDenied

from shop.accounts.shopper import Shopper
from shop.actions import Action, base, customers, fulfilment, register, registered
from shop.orders import deliveries
from shop.orders.changes import Actor
from shop.orders.models import Order
from shop.refunds.models import Return
from tests.shop import factories as make
from tests.shop.staff import member
from tests.shop.trade import by_staff, refused

ALL = [a for model in (Order, Return) for s in (False, True) for a in registered(model, staff=s)]


@pytest.fixture
def order(db):
    return make.order(make.customer(), {make.variant("10.00"): 3})


@pytest.mark.parametrize("action", ALL, ids=lambda action: action.name)
def test_a_service_takes_the_names_of_its_actions_inputs(action):
    first = ["change", "return id"] if action.model is Return else ["change"]
    signature(action.perform).bind(*first, **dict.fromkeys(each.name for each in action.inputs))


def test_an_action_that_names_no_permission_is_not_registered():
    class Careless(Action):
        name, route, title, perform = "orders_careless", "careless", "Careless", print

    with pytest.raises(ImproperlyConfigured, match="needs: permission"):
        register(Careless)


def test_an_action_takes_the_place_of_the_one_with_its_path(monkeypatch):
    monkeypatch.setattr(base, "_actions", base._actions.copy())
    before = [type(each) for each in registered(Order)]

    @register
    class Stricter(customers.Cancel):
        pass

    after = [type(each) for each in registered(Order)]
    assert after == [Stricter if each is customers.Cancel else each for each in before]


def test_staffs_action_needs_its_permission_whoever_calls_it(order):
    for actor in (
        Actor.customer(Shopper(order.customer)),
        Actor.staff(member("orders.view_order")),
    ):
        with pytest.raises(PermissionDenied):
            fulfilment.Prepare().run(order, actor, {})
    fulfilment.Prepare().run(order, Actor.staff(member("orders.fulfil_order")), {})
    assert Order.objects.get().status == "preparing"


def test_the_check_sees_the_order_as_it_is_under_the_lock(order):
    class Trusting(customers.ChangePayment):
        inputs = []

        def perform(self, change):
            raise AssertionError("It ran.")

    by_staff(Order.objects.get(), deliveries.prepare)
    assert order.is_open_to_change
    with refused("too_late"):
        Trusting().run(order, Actor.customer(Shopper(order.customer)), {})
