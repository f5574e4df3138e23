from importlib import import_module

import pytest
from django.apps import apps

from shop.backoffice import setup
from shop.content.models import Policy
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.jobs.models import Job
from tests.shop import factories as make
from tests.shop.staff import in_role, member

SMTP = "django.core.mail.backends.smtp.EmailBackend"


@pytest.fixture(autouse=True)
def real_shop(db, settings, monkeypatch):
    settings.SHOP_DEMO = False
    settings.SHOP_GATEWAYS = [each for each in settings.SHOP_GATEWAYS if "sandbox" not in each]
    monkeypatch.setattr(make, "free_shipping", lambda: None)
    Shop.current()


def left():
    return [step.name for step in setup.steps() if not step.is_done]


def test_the_guide_lists_what_is_missing_and_goes_when_all_is_done(office, settings):
    def details():
        Shop.objects.update(name="Mugs", email="a@example.com", address="1 Road", country="US")

    def policies():
        for slug in ("terms", "privacy", "returns", "shipping"):
            Policy.objects.create(title=slug, slug=slug, body="Words")

    remedies = {
        "details": details,
        "products": make.variant,
        "shipping": make.shipping,
        "tax": lambda: make.tax("5"),
        "payment": lambda: Shop.objects.update(bank_details="IBAN"),
        "mail": lambda: setattr(settings, "EMAIL_DELIVERY", SMTP),
        "policies": policies,
        "storefront": lambda: office.post("/admin/content/section/start/"),
        "model": lambda: office.post("/admin/settings/", {"skip": "model"}),
    }
    for number, (name, remedy) in enumerate(remedies.items()):
        assert left() == list(remedies)[number:]
        page = office.get("/admin/").text
        assert f"{number} of 9 done" in page, name
        assert ("cannot take orders yet" in page) == (number < 5), name
        remedy()
    assert "guide" not in office.get("/admin/").context


def test_each_link_opens_and_saving_leads_back_to_the_guide(office):
    links = [link.url for step in office.get("/admin/").context["setup"] for link in step.links]
    assert len(links) > 8
    for url in links:
        assert office.get(url, follow=True).status_code == 200, url

    [terms] = [url for url in links if "slug=terms" in url]
    filled = {"title": "Terms", "slug": "terms", "body": "Words", "_save": "1"}
    assert office.post(terms, filled).url == "/admin/"
    away = office.post("/admin/content/policy/add/?next=//example.com", filled | {"slug": "other"})
    assert away.url == "/admin/content/policy/"


def test_no_order_is_taken_until_the_owner_has_decided_on_tax(office):
    make.shipping()
    buyer, mug = make.customer(), make.variant()
    with pytest.raises(ShopError, match="not taking orders"):
        make.order(buyer, {mug: 1})

    office.post("/admin/settings/", {"skip": "tax"})
    assert make.order(buyer, {mug: 1}).tax == 0


def test_a_rate_anywhere_is_a_decision_for_everywhere():
    make.shipping(), make.tax("19", "DE")
    assert make.order(make.customer(), {make.variant(): 1}).tax == 0


@pytest.mark.parametrize("has_sold", [True, False])
def test_a_shop_that_has_sold_untaxed_goes_on_selling_after_an_upgrade(settings, has_sold):
    if has_sold:
        settings.SHOP_DEMO = True
        make.shipping(), make.order(make.customer(), {make.variant(): 1})
    import_module("shop.core.migrations.0006_skipped_steps").keep_selling(apps, None)
    assert Shop.current().charges_no_tax == has_sold


def test_what_stops_sales_or_mail_cannot_be_skipped(office):
    for name in ("shipping", "payment", "mail", "nonsense"):
        answer = office.post("/admin/settings/", {"skip": name}, follow=True)
        assert "cannot be skipped" in answer.text
    assert len(left()) == 9


def test_only_those_who_may_change_the_shop_see_or_skip_steps(signed_in):
    packer = signed_in(in_role("Warehouse"))
    assert "guide" not in packer.get("/admin/").context
    assert packer.post("/admin/settings/", {"skip": "tax"}).status_code == 403
    assert signed_in(make.customer()).get("/admin/settings/").status_code == 302

    steps = signed_in(member("core.change_shop")).get("/admin/settings/").context["setup"]
    assert {link.permission for step in steps for link in step.links} == {"core.change_shop"}


def test_the_admin_says_when_its_emails_go_nowhere(office, owner, settings):
    assert "No mail server is set up" in office.get("/admin/orders/order/").text

    settings.EMAIL_DELIVERY = SMTP
    assert "No mail server is set up" not in office.get("/admin/orders/order/").text
    office.post("/admin/settings/", {"test_mail": ""})
    assert Job.objects.get(task__endswith="mail.deliver").arguments[0] == [owner.email]


def test_the_staff_api_says_the_same(api, owner):
    make.variant()
    steps = api(owner).get("/api/v1/staff/setup/").json()["results"]
    stopping = [each["title"] for each in steps if each["stops_sales"] and not each["is_done"]]
    assert stopping == ["Shipping", "Tax", "Payment"]
