import pytest
from django.db import transaction
from django.test import Client

from shop.storefront import layout
from tests.shop import factories as make
from tests.shop.backoffice.test_saving import Page as AdminPage


@pytest.fixture(autouse=True)
def edits_show(monkeypatch, settings, tmp_path):
    """A test's transaction never commits, so the layout is forgotten at once."""
    later = transaction.on_commit
    settings.MEDIA_ROOT = tmp_path / "media"
    monkeypatch.setattr(
        transaction,
        "on_commit",
        lambda then, **how: then() if then is layout.forget else later(then, **how),
    )


@pytest.fixture
def office(db):
    client = Client()
    client.force_login(make.owner())
    return client


@pytest.fixture
def tab(office):
    """Opens a form under /admin/."""

    def open_form(path):
        page = AdminPage(office, office.get(f"/admin/{path}", follow=True))
        page.url = page.response.wsgi_request.get_full_path()
        return page

    return open_form
