import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.core.management.sql import emit_post_migrate_signal

from shop.backoffice import roles
from tests.shop import factories as make
from tests.shop.api.operations import operations

pytestmark = pytest.mark.django_db


def migrate():
    emit_post_migrate_signal(0, False, "default")


def test_a_new_shop_has_the_roles():
    ids = roles.permission_ids()

    for name, permissions in roles.ROLES.items():
        held = Group.objects.get(name=name).permissions.values_list("pk", flat=True)
        assert set(held) == {ids[each] for each in permissions}


def test_migrating_again_keeps_the_owners_edits():
    make.owner()
    Group.objects.get(name="Support").permissions.clear()
    Group.objects.exclude(name="Support").delete()
    migrate()
    assert [(each.name, each.permissions.count()) for each in Group.objects.all()] == [
        ("Support", 0)
    ]

    Group.objects.all().delete()
    migrate()
    assert not Group.objects.exists()


def test_a_manager_may_use_every_operation_and_button_but_to_invite_staff():
    owners = admin.site._registry.values()
    buttons = [each for owner in owners for each in getattr(owner, "row_actions", ())]
    asked = {each.access for each in operations() if each.path.startswith("/api/v1/staff/")}

    assert asked and buttons
    beyond = (asked | {each.permission for each in buttons}) - roles.MANAGER
    assert beyond == {f"accounts.{verb}_invitation" for verb in ("view", "add", "delete")}
