import pytest
from django.core.cache import cache

from tests.shop import factories
from tests.shop.assistants.program import Program


@pytest.fixture(autouse=True)
def no_counts(db):
    cache.clear()


@pytest.fixture
def user():
    return factories.customer(deposit="0")


@pytest.fixture
def program(user):
    return Program(user)
