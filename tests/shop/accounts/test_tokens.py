from io import StringIO

import pytest
from django.core.management import call_command

from tests.shop import factories as make
from tests.shop.accounts.conftest import PASSWORD, Person

PAT, NEW = "pat@example.com", "another long passphrase"
TWICE = {"password1": NEW, "password2": NEW}


def on_the_page(pat, monkeypatch):
    pat.post("/accounts/password/change/", {"oldpassword": PASSWORD, **TWICE})


def by_reset(pat, monkeypatch):
    Person().ask_to_reset(PAT)
    Person().reset(PAT, NEW)


def in_the_admin(pat, monkeypatch, usable="true"):
    office = Person()
    office.force_login(make.owner())
    form = {"usable_password": usable, "unset-password": "", **TWICE}
    office.post(f"/admin/accounts/user/{pat.user.pk}/password/", form)


def turned_off_in_the_admin(pat, monkeypatch):
    in_the_admin(pat, monkeypatch, usable="false")


def by_command(pat, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
    call_command("changepassword", PAT, stdout=StringIO())


@pytest.mark.postgres
@pytest.mark.parametrize(
    "change", [on_the_page, by_reset, in_the_admin, turned_off_in_the_admin, by_command]
)
def test_a_new_password_ends_that_accounts_tokens(joined, api, monkeypatch, change):
    pat = joined(PAT)
    program, anothers = api(pat.user), api(make.customer())
    change(pat, monkeypatch)
    assert program.get("/api/v1/account/").status_code == 401
    assert anothers.get("/api/v1/account/").status_code == 200


def test_tokens_outlast_other_changes_and_a_stronger_hash(joined, api, settings):
    user = joined(PAT).user
    program = api(user)
    user.name = "Pat"
    user.save()
    stronger = "django.contrib.auth.hashers.ScryptPasswordHasher"
    settings.PASSWORD_HASHERS = [stronger, *settings.PASSWORD_HASHERS]
    assert Person().sign_in(PAT).password.startswith("scrypt$")
    assert program.get("/api/v1/account/").status_code == 200
