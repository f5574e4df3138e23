import re

import pytest
from django.contrib.auth.models import Group
from django.test import Client

from shop.accounts import emails, tokens
from shop.accounts.models import Invitation, User
from tests.shop import factories as make
from tests.shop.staff import in_role, member

pytestmark = pytest.mark.django_db
JOIN = {"name": "Sam", "password": "a long enough phrase"}
PATH = "/api/v1/staff/invitations/"


@pytest.fixture
def invite(api, mailoutbox, later):
    owner = api(make.owner())

    def send(email="Sam@Example.com", role="Warehouse"):
        assert owner.post(PATH, {"email": email, "roles": [role]}).status_code == 201
        later()
        assert mailoutbox[-1].to == [email.lower()]
        return re.search(r"/invitations/\S+", mailoutbox[-1].body)[0]

    return send


def roles_of(email):
    return list(Group.objects.filter(user__email=email).values_list("name", flat=True))


def test_the_link_makes_a_verified_member_of_staff_once(invite, client):
    link = invite()
    assert "Warehouse" in client.get(link).text
    assert not User.objects.filter(email="sam@example.com").exists()
    assert "too short" in client.post(link, JOIN | {"password": "x"}).text

    assert client.post(link, JOIN).url == "/admin/"
    sam = User.objects.get(email="sam@example.com")
    assert (sam.is_staff, sam.is_superuser, roles_of(sam.email)) == (True, False, ["Warehouse"])
    assert list(emails.verified(sam)) == [sam.email]
    assert client.get("/admin/orders/order/").status_code == 200

    again = Client().post(link, JOIN | {"password": "someone else's phrase"}, follow=True)
    assert "has been used" in again.text
    assert User.objects.get(pk=sam.pk).check_password(JOIN["password"])


def test_whoever_signed_up_with_the_address_first_gains_nothing(invite, client):
    squatter, theirs = make.customer(email="sam@example.com"), Client()
    theirs.force_login(squatter)
    tokens.issue(squatter, "Mine")

    client.post(invite(), JOIN)
    assert theirs.get("/admin/").status_code == 302
    assert not squatter.tokens.exists()


def test_someone_who_is_signed_in_keeps_their_password(invite, client):
    sam = make.customer(email="sam@example.com")
    client.force_login(sam)
    assert client.post(invite(), {"name": "Sam"}).url == "/admin/"
    assert User.objects.get(pk=sam.pk, is_staff=True).password == sam.password


def test_someone_who_was_let_go_gets_only_the_new_role(invite, client):
    former = in_role("Manager")
    User.objects.filter(pk=former.pk).update(is_staff=False, is_superuser=True)
    client.post(invite(former.email), JOIN)
    assert roles_of(former.email) == ["Warehouse"]
    assert not User.objects.get(pk=former.pk).is_superuser


@pytest.mark.parametrize("end", ["lapses", "is replaced", "is withdrawn", "is altered", "sender"])
def test_a_link_stops_working(invite, client, later, end):
    link = invite()
    match end:
        case "lapses":
            later(days=8)
        case "is replaced":
            invite(role="Support")
        case "is withdrawn":
            Invitation.objects.all().delete()
        case "is altered":
            link = link[:-4] + "abc/"
        case "sender":
            User.objects.update(is_superuser=False)
    assert client.post(link, JOIN).url == "/accounts/login/"
    assert not User.objects.filter(email="sam@example.com").exists()


def test_a_blocked_account_stays_blocked(invite, client):
    make.customer(email="sam@example.com", is_active=False)
    assert "is blocked" in client.post(invite(), JOIN).text
    assert not User.objects.get(email="sam@example.com").is_staff


def test_the_permission_alone_invites_nobody(api, client):
    deputy = member("accounts.add_invitation", "accounts.view_invitation")
    assert api(deputy).post(PATH, {"email": deputy.email, "roles": ["Manager"]}).status_code == 403
    client.force_login(deputy)
    assert client.get("/admin/accounts/invitation/add/").status_code == 403


def test_with_no_mail_server_the_admin_gives_the_link_to_pass_on(client):
    client.force_login(make.owner())
    role = Group.objects.get(name="Support").pk
    client.post("/admin/accounts/invitation/add/", {"email": "sam@example.com", "roles": [role]})
    page = client.get(f"/admin/accounts/invitation/{Invitation.objects.get().pk}/change/").text
    assert "Give them the link" in page

    Client().post(re.search(r"/invitations/[^<]+", page)[0], JOIN)
    assert roles_of("sam@example.com") == ["Support"]
