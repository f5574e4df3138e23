from shop.accounts import marketing
from shop.accounts.marketing import Source
from shop.accounts.models import MarketingConsent
from shop.privacy import erasure
from tests.shop import factories as make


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
