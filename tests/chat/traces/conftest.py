import pytest
from django.contrib.auth.models import Permission
from django.test import Client


@pytest.fixture
def desk(person):
    """Signs in a member of staff who has these permissions."""

    def sign_in(*codenames, name="desk"):
        user = person(name, is_staff=True)
        granted = Permission.objects.filter(content_type__app_label="chat", codename__in=codenames)
        user.user_permissions.set(granted)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return sign_in
