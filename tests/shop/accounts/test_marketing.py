from allauth.account.models import EmailAddress

from shop.accounts import emails, marketing
from shop.accounts.marketing import Source
from shop.accounts.models import MarketingConsent
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.staff import in_role


def test_only_the_latest_yes_is_consent_in_any_letter_case(db):
    assert not marketing.accepts("pat@example.com")
    marketing.record("Pat@Example.com", True, Source.CHECKOUT)
    marketing.record("pat@example.com", True, Source.ACCOUNT)
    assert marketing.accepts("PAT@example.com")
    assert MarketingConsent.objects.get().source == Source.CHECKOUT
    marketing.record("pat@example.com", False, Source.UNSUBSCRIBE)
    assert not marketing.accepts("pat@example.com")


def test_consent_is_exported_and_erased_with_the_account(db, api):
    pat = make.customer("0.00", "pat@example.com")
    marketing.record(pat.email, True, Source.ACCOUNT)
    exported = api(pat).get("/api/v1/account/export/").json()
    assert exported["more"]["marketing_consent"][0]["given"]
    erasure.erase(pat)
    assert not MarketingConsent.objects.exists()


def test_a_customer_chooses_and_the_choice_moves_with_their_address(db, client):
    pat = make.customer("0.00", "pat@example.com")
    emails.verify_main(pat)
    client.force_login(pat)
    assert "Unsubscribe" in client.post("/account/", {"marketing": "yes"}, follow=True).text

    EmailAddress.objects.create(user=pat, email="new@example.com", verified=True)
    client.post("/accounts/email/", {"action_primary": "", "email": "new@example.com"})
    assert [each.email for each in marketing.subscribers()] == ["new@example.com"]
    client.post("/account/", {"marketing": "no"})
    assert not marketing.subscribers()


def test_staff_see_consent_and_those_who_may_change_a_customer_change_it(db, client):
    pat = make.customer()
    page = f"/admin/customers/account/{pat.pk}/"
    client.force_login(in_role("Support"))
    assert "Not subscribed" in client.get(page).text
    assert client.post(page, {"subscribe": ""}).status_code == 403

    client.force_login(in_role("Manager"))
    assert "By staff" in client.post(page, {"subscribe": ""}, follow=True).text
    assert marketing.accepts(pat.email)
