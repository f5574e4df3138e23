import pytest
from django.contrib.auth.models import Group, Permission

from shop.accounts import tokens
from shop.accounts.models import User
from tests.shop import factories as make
from tests.shop.staff import in_role

PASSWORD = {"password1": "a long new secret", "password2": "a long new secret"}


@pytest.fixture
def deputy(db):
    """Holds every permission there is, and is no superuser."""
    user = make.customer(is_staff=True)
    user.user_permissions.set(Permission.objects.all())
    return user


def test_only_a_superuser_grants_powers_or_changes_an_email(signed_in, deputy):
    client, user = signed_in(deputy), make.customer()
    role = Group.objects.get(name="Manager")
    wish = {"is_active": "on", "is_staff": "on", "is_superuser": "on", "groups": [role.pk]}

    client.post(
        f"/admin/accounts/user/{user.pk}/change/", wish | {"name": "New", "email": "me@example.com"}
    )
    changed = User.objects.get(pk=user.pk)
    assert (changed.name, changed.email) == ("New", user.email)
    assert not (changed.is_staff or changed.is_superuser or changed.groups.exists())
    for page in (f"accounts/user/{deputy.pk}/change/", "accounts/user/add/", "auth/group/add/"):
        assert client.post(f"/admin/{page}", wish).status_code == 403, page
    assert client.post(f"/admin/auth/group/{role.pk}/change/", {"name": "x"}).status_code == 403


def test_only_a_superuser_touches_a_staff_account_or_sets_a_password(signed_in, deputy, owner):
    client = signed_in(deputy)

    for account in (owner, in_role("Support")):
        for page in ("change", "password", "delete"):
            response = client.post(f"/admin/accounts/user/{account.pk}/{page}/", PASSWORD)
            assert response.status_code == 403, page
    page = f"/admin/accounts/user/{make.customer().pk}/password/"
    assert client.post(page, PASSWORD).status_code == 403
    assert client.get("/admin/account/emailaddress/add/").status_code == 404


def test_a_superuser_takes_on_staff_who_can_then_sign_in(office, client):
    role = Group.objects.get(name="Warehouse")
    form = PASSWORD | {"email": "Packer@Example.com", "is_staff": "on", "groups": [role.pk]}
    office.post("/admin/accounts/user/add/", form)
    assert office.post("/admin/accounts/user/add/", form).context["adminform"].errors

    sign_in = client.get("/admin/orders/order/", follow=True).redirect_chain[-1][0]
    credentials = {"login": "packer@example.com", "password": PASSWORD["password1"]}
    assert client.post(sign_in, credentials).url == "/admin/orders/order/"
    assert client.get("/admin/orders/order/").status_code == 200


def test_a_superuser_edits_a_role(office):
    role, kept = Group.objects.get(name="Support"), Permission.objects.get(codename="view_order")
    office.post(f"/admin/auth/group/{role.pk}/change/", {"name": "Desk", "permissions": [kept.pk]})

    assert list(Group.objects.get(name="Desk").permissions.all()) == [kept]


def test_a_superuser_cannot_lock_themselves_out(office, owner):
    office.post(f"/admin/accounts/user/{owner.pk}/change/", {"name": "Me"})

    owner.refresh_from_db()
    assert owner.name == "Me" and owner.is_active and owner.is_staff and owner.is_superuser


def test_the_admin_checks_no_password_of_its_own(client, signed_in, owner):
    owner.set_password("right")
    owner.save()
    credentials = {"username": owner.email, "password": "right"}

    assert client.post("/admin/login/", credentials).url.startswith("/accounts/login/")
    assert "_auth_user_id" not in client.session
    colleague = signed_in(in_role("Support"))
    colleague.post("/admin/login/", credentials)
    assert colleague.session["_auth_user_id"] != str(owner.pk)
    assert colleague.post("/admin/password_change/").url == "/accounts/password/change/"
    assert signed_in(make.customer()).post("/admin/login/", credentials).status_code == 403


def test_staff_revoke_a_customers_token_but_not_a_colleagues(signed_in, owner):
    client, user = signed_in(in_role("Support")), make.customer()
    secrets = [tokens.issue(each, "Script") for each in (user, owner)]

    for each in (user, owner):
        client.post(f"/admin/accounts/apitoken/{each.tokens.get().pk}/do/revoke/", {"once": "a"})
    assert [bool(tokens.find(each)) for each in secrets] == [False, True]
