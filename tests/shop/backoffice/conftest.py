import pytest
from django.test import Client

from tests.shop import factories as make


@pytest.fixture
def signed_in(db):
    def client(user):
        made = Client()
        made.force_login(user)
        return made

    return client


@pytest.fixture
def owner(db):
    return make.owner()


@pytest.fixture
def office(signed_in, owner):
    return signed_in(owner)
