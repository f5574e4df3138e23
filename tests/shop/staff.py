"""Members of staff, for tests of the staff API and the admin."""

from django.contrib.auth.models import Group

from shop.backoffice import roles
from tests.shop import factories as make


def member(*permissions):
    user = make.customer("0", is_staff=True)
    ids = roles.permission_ids()
    user.user_permissions.set(ids[each] for each in permissions)
    return user


def in_role(name):
    user = make.customer("0", is_staff=True)
    user.groups.add(Group.objects.get(name=name))
    return user
