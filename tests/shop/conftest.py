from collections import Counter
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from rest_framework.test import APIClient

from shop.accounts import tokens
from shop.discovery import demand
from shop.jobs import services as jobs
from shop.operations import audit


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def no_searches_noted(monkeypatch):
    monkeypatch.setattr(demand, "_pending", Counter())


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


@pytest.fixture
def books(db):
    """The test must leave money, stock and coupons adding up."""
    yield
    assert audit.faults() == []


@pytest.fixture
def later(time_machine):
    """Lets time pass, and does the work that has come due."""
    time_machine.move_to(timezone.now())

    def wait(**span):
        time_machine.shift(timedelta(**span or {"minutes": 1}))
        while jobs.sweep():
            pass

    return wait
