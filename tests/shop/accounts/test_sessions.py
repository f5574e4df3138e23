from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from shop.accounts.models import User
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.all().delete(),
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="changed"),
    ],
    ids=["signed out", "expired", "closed", "new password"],
)
def test_a_session_that_has_ended_fails_on_the_very_next_request(client, end):
    client.force_login(make.customer())
    assert client.get("/api/v1/addresses/").status_code == 200
    end()
    assert client.get("/api/v1/addresses/").status_code == 401
