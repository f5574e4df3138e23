import re

import pytest
from django.core import mail
from django.test import Client

from shop.accounts.models import User
from shop.jobs import services as jobs

PASSWORD = "a long passphrase"


def inbox(address):
    jobs.sweep()
    return [each for each in mail.outbox if address in each.to]


def links(address, kind):
    return [link for each in inbox(address) for link in re.findall(rf"http\S+{kind}\S+", each.body)]


class Person(Client):
    """A browser, and what its user does on the account pages."""

    def sign_up(self, email, password=PASSWORD):
        return self.post("/accounts/signup/", {"email": email, "password1": password}, follow=True)

    def sign_in(self, email, password=PASSWORD):
        self.post("/accounts/login/", {"login": email, "password": password})
        return self.user

    @property
    def user(self):
        return User.objects.filter(pk=self.session.get("_auth_user_id")).first()

    def manage(self, action, email):
        return self.post("/accounts/email/", {f"action_{action}": "", "email": email}, follow=True)

    def confirm(self, email):
        return self.post(links(email, "confirm-email")[-1], follow=True)

    def ask_to_reset(self, email):
        return self.post("/accounts/password/reset/", {"email": email}, follow=True)

    def reset(self, email, password):
        form = self.get(links(email, "reset/key")[-1], follow=True).request["PATH_INFO"]
        self.post(form, {"password1": password, "password2": password})

    def orders(self):
        return [each["id"] for each in self.get("/api/v1/orders/").json()["results"]]


@pytest.fixture
def joined(db):
    """Signs up in a new browser."""

    def join(email, *, verified=True, **options):
        person = Person(**options)
        person.sign_up(email)
        if verified:
            person.confirm(email)
        return person

    return join
