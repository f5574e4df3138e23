"""Who may pay out and export, in a new shop and in one that is upgraded."""

from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission

from shop.backoffice import roles
from tests.shop import factories as make
from tests.shop.staff import in_role, member

pytestmark = pytest.mark.django_db
PAY, EXPORT = "refunds.settle_return", "orders.export_order"
WAREHOUSE, SUPPORT, ACCOUNTANT, MANAGER = (
    roles.ROLES[name] - {PAY, EXPORT} for name in ("Warehouse", "Support", "Accountant", "Manager")
)


@pytest.mark.parametrize(
    ("role", "may"), [("Warehouse", False), ("Support", False), ("Accountant", True)]
)
def test_seeing_orders_is_not_enough_to_export_them(client, role, may):
    order = make.order(make.customer(), {make.variant(): 1})
    client.force_login(in_role(role))
    chosen = {"action": "export_chosen", "_selected_action": order.pk}

    assert ("as CSV" in client.get("/admin/orders/order/").text) == may
    assert client.get("/admin/orders/order/export/").streaming == may
    assert client.post("/admin/orders/order/", chosen).streaming == may


@pytest.mark.postgres
def test_an_upgrade_gives_paying_out_and_exporting_to_the_roles_that_handle_money():
    before = {
        "Manager": (MANAGER, {PAY, EXPORT}),
        "Front desk": (SUPPORT - {"reviews.change_review"}, {PAY}),
        "Books": (ACCOUNTANT, {EXPORT}),
        "Warehouse": ({"refunds.decide_return", "orders.view_order"}, set()),
        "Packers": (WAREHOUSE | {"accounts.view_user"}, set()),
        "Packers who refund": (WAREHOUSE | {"orders.refund_order"}, {PAY}),
        "Returns desk": ({"refunds.view_return", "refunds.decide_return"}, {PAY}),
    }
    Group.objects.all().delete()
    Permission.objects.filter(codename__in=["settle_return", "export_order"]).delete()
    ids = roles.permission_ids()
    for name, (held, _gained) in before.items():
        Group.objects.create(name=name).permissions.set(ids[each] for each in held)
    alone = member("refunds.decide_return")

    import_module("shop.refunds.migrations.0004_paying_out_and_exporting").grant(apps, None)

    for name, (held, gained) in before.items():
        assert in_role(name).get_all_permissions() == held | gained, name
    assert alone.has_perm(PAY)


def test_a_role_says_what_it_allows_as_its_owner_has_edited_it(client):
    client.force_login(make.owner())
    Group.objects.exclude(name="Warehouse").delete()
    role = Group.objects.get()
    pages = ["/admin/auth/group/", f"/admin/accounts/user/{make.customer().pk}/change/"]

    def says(words):
        return [words in client.get(page).text for page in pages]

    assert says("Can prepare and ship an order.") == [True, True]
    assert says("<li>Can prepare and ship an order.</li>")[0] and not says("Groups")[0]
    assert says("Can pay out") == [False, False]
    role.permissions.set([roles.permission_ids()[PAY]])
    assert (says("Can pay out"), says("Can prepare")) == ([True, True], [False, False])
