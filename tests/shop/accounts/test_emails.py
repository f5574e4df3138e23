"""An address is trusted only once a link that was sent to it has been followed."""

from importlib import import_module

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps

from shop.accounts.models import User
from shop.core.models import Shop
from tests.shop import factories as make
from tests.shop.accounts.conftest import Person, inbox, links

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]
PAT, SAM, OTHER = "pat@example.com", "sam@example.com", "other@example.com"
NEW = "another long passphrase"


@pytest.mark.parametrize("verified", [True, False])
def test_an_unverified_extra_address_gives_no_access_and_blocks_no_sign_up(joined, verified):
    pat = joined(PAT, verified=verified)
    pat.manage("add", SAM)
    sam = Person()
    sam.ask_to_reset("Sam@Example.com")
    assert links(SAM, "reset/key") == []
    assert Person().sign_in(SAM) is None

    sam.sign_up("SAM@example.com", NEW)
    assert sam.user.email == SAM
    assert [each.user for each in EmailAddress.objects.filter(email=SAM)] == [sam.user]


def test_a_verified_extra_address_signs_in_resets_and_is_taken(joined):
    pat = joined(PAT)
    pat.manage("add", SAM)
    pat.confirm(SAM)
    account = pat.user
    assert "already has an account" in Person().sign_up(SAM).text
    Person().ask_to_reset(SAM)
    Person().reset(SAM, NEW)
    assert Person().sign_in("Sam@example.com", NEW) == account


def test_whoever_signed_up_with_anothers_address_keeps_no_way_in(joined, api):
    stranger = joined(PAT, verified=False)
    stranger.manage("add", OTHER)
    account, program = stranger.user, api(stranger.user)
    account.saved_methods.create(gateway="sandbox", reference="card", label="Visa")

    pat = Person()
    assert "reset the password" in pat.sign_up(PAT).text
    pat.ask_to_reset(PAT)
    assert stranger.confirm(OTHER).status_code == 404
    pat.reset(PAT, NEW)

    assert pat.sign_in(PAT, NEW) == account
    assert list(EmailAddress.objects.values_list("email", "verified")) == [(PAT, True)]
    assert program.get("/api/v1/account/").status_code == 401
    assert stranger.get("/account/").status_code == 302
    assert not account.saved_methods.filter(is_active=True).exists()


def test_an_unverified_main_address_is_its_readers_once_the_account_has_a_verified_one(joined):
    sam = joined(PAT, verified=False)
    sam.manage("add", SAM)
    sam.confirm(SAM)
    assert Person().sign_in(PAT) == sam.user

    pat = Person()
    pat.ask_to_reset(PAT)
    assert links(PAT, "reset/key") == []
    pat.sign_up(PAT, NEW)
    assert (pat.user.email, sam.user.email) == (PAT, SAM)


@pytest.mark.parametrize("verified", [True, False])
def test_another_accounts_address_cannot_become_the_main_one(joined, verified):
    make.customer(email=SAM)
    pat = joined(PAT, verified=False)
    EmailAddress.objects.create(user=pat.user, email=SAM, verified=verified)
    assert f"Another account uses {SAM}." in pat.manage("primary", SAM).text
    assert pat.user.email == EmailAddress.objects.get(primary=True).email == PAT


def test_another_accounts_address_cannot_be_confirmed(joined):
    make.customer(email=SAM)
    pat = joined(PAT)
    pat.manage("add", SAM)
    assert f"Another account uses {SAM}." in pat.confirm(SAM).text
    assert not EmailAddress.objects.get(email=SAM).verified


def test_an_address_is_confirmed_before_it_becomes_the_main_one(joined):
    pat = joined(PAT, verified=False)
    pat.manage("add", SAM)
    assert f"Confirm {SAM} first" in pat.manage("primary", SAM).text
    assert pat.user.email == PAT


def test_a_main_address_that_was_half_changed_is_put_back(joined):
    pat = joined(PAT, verified=False)
    EmailAddress.objects.update(primary=False)
    EmailAddress.objects.create(user=pat.user, email=SAM, primary=True)
    import_module("shop.accounts.migrations.0002_one_main_address").mend(apps, None)
    assert EmailAddress.objects.get(primary=True).email == PAT


def test_nobody_takes_the_address_that_an_erased_account_will_get():
    Person().sign_up("erased-7@erased.invalid")
    assert not User.objects.exists()


def test_account_mail_has_the_shops_name_and_address_whatever_the_host(settings):
    Shop.objects.filter(pk=Shop.current().pk).update(name="Tea & Pots")
    settings.SHOP_URL = "https://tea.example"
    for email in (PAT, SAM):
        Person(headers={"Host": "127.0.0.1:8743"}).ask_to_reset(email)
    Person(headers={"Host": "127.0.0.1:8743"}).sign_up(PAT)
    Person(headers={"Host": "127.0.0.1:8743"}).ask_to_reset(PAT)
    sent = inbox(PAT) + inbox(SAM)
    assert len(sent) == 4
    for each in sent:
        assert each.subject.startswith("Tea & Pots: ")
        assert each.body.endswith("Tea & Pots\nhttps://tea.example\n")
        assert "https://tea.example/accounts/" in each.body and "127.0.0.1" not in each.body
        assert "Tea &amp; Pots" in each.alternatives[0].content


def test_the_main_address_of_an_account_made_by_staff_cannot_be_removed():
    (pat := Person()).force_login(make.customer(email=PAT))
    pat.manage("add", SAM)
    pat.manage("remove", PAT)
    assert pat.user.email == PAT
