import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from shop.accounts import tokens


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture
def api(db):
    """Makes an API client: a user's, with a real token, or a guest's."""

    def client(user=None):
        made = APIClient()
        made.default_format = "json"
        if user:
            made.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(user, 'Tests')}")
        return made

    return client
