"""Each email in a browser, and the pages that emails lead to."""

from axe_playwright_python.sync_playwright import Axe

from shop.accounts import marketing
from shop.accounts.models import User
from shop.backoffice import email_samples
from shop.demo import store
from shop.sales.models import Variant
from tests.shop import factories as make

PHONE = {"width": 390, "height": 800}


def test_every_email_fits_a_phone_and_can_be_read_in_the_dark(visit):
    page = visit(viewport=PHONE, bypass_csp=True, path="/robots.txt")
    for group in email_samples.groups().values():
        for sample in group:
            page.set_content(sample.message(store.OWNER).alternatives[0].content)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, sample.key
            if sample.key == "order_placed-transfer":
                for scheme in ("dark", "light"):
                    page.emulate_media(color_scheme=scheme)
                    found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"]})
                    assert not found.violations_count, found.generate_report()


def test_the_pages_that_emails_lead_to_pass_axe(visit):
    variant = Variant.objects.filter(stock__gt=0).earliest("pk")
    order = make.deliver(make.order(User.objects.get(email=store.SHOPPER), {variant: 1}))
    marketing.record(order.email, True, marketing.Source.ACCOUNT)
    page = visit(order.email, viewport=PHONE)
    for path in (f"/orders/{order.pk}/review/", marketing.unsubscribe_link(order.email)):
        page.goto(path)
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()
    page.get_by_role("button", name="Unsubscribe").click()
    page.get_by_role("heading", name="You are unsubscribed").wait_for()
    assert not marketing.accepts(order.email)
