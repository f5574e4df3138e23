"""Paying on a phone: through Stripe's SDK and a stand-in for its page, with mail over SMTP."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from shop.accounts.models import User
from shop.core.models import Shop
from shop.coupons.models import Coupon
from shop.demo import store
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.orders import closing
from shop.orders.models import Order
from tests.journeys.steps import press, variant_of
from tests.operations.services import Mailbox
from tests.shop import factories
from tests.shop.payments.trade import fresh
from tests.stripe_server import SECRET_KEY, StripeServer

OFFICE = "office@example.com"


@pytest.fixture
def stripe(demo, settings):
    with StripeServer() as server:
        settings.STRIPE_API_BASE, settings.STRIPE_SECRET_KEY = server.origin, SECRET_KEY
        settings.SHOP_GATEWAYS = [*settings.SHOP_GATEWAYS[:2], "shop.payments.stripe.StripeGateway"]
        yield server


@pytest.fixture
def mail(demo, settings):
    """Sends what is due, and gives the messages to an address that have some words."""
    Shop.objects.update(email=OFFICE, bank_details="Our Bank 4711")
    with Mailbox() as mailbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port

        def received(address, words):
            while jobs.sweep():
                pass
            return mailbox.to(address, words)

        yield received


@pytest.fixture
def shopper(demo):
    return User.objects.get(email=store.SHOPPER)


@pytest.fixture
def at_stripe(phone, stripe, shopper):
    """The shopper, who has ordered a shirt with a coupon for one use, on Stripe's page."""
    Coupon.objects.filter(code="WELCOME10").update(customer_limit=1)
    shirt = variant_of("Blue Oxford Shirt")
    path = f"{shirt.product.get_absolute_url()}?variant={shirt.pk}"
    page = phone(shopper.email, path, also=[stripe.origin])
    press(page, "Add to cart")
    page.get_by_role("link", name="View cart").click()
    page.get_by_label("Discount code or gift card").fill("WELCOME10")
    press(page, "Check out")
    page.get_by_role("radio", name="Card or online payment", exact=True).check()
    expect(page.get_by_text("Pay with: Card")).to_be_visible()
    page.get_by_role("button", name="Place order").click()
    page.wait_for_url(f"{stripe.origin}/**")
    return page


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def shows(page, words):
    expect(page.get_by_text(words).first).to_be_in_viewport()


def at_the_office(phone, order):
    return phone(store.OWNER, f"/admin/orders/order/{order.pk}/change/")


def poll_now(task):
    Job.objects.filter(task__endswith=task).update(due=timezone.now())
    jobs.sweep()


def test_a_declined_buyer_is_not_thanked_until_they_have_paid(at_stripe, mail):
    page = at_stripe
    press(page, "Pay with a bad card")
    shows(page, "Declined.")
    follow(page, "Back to the shop")
    shows(page, "This order is not paid yet")
    expect(page.get_by_text("Thank you")).to_have_count(0)
    follow(page, "Finish paying")
    press(page, "Pay")
    shows(page, "Thank you. Your order is paid.")
    assert len(mail(store.SHOPPER, "is confirmed")) == len(mail(OFFICE, "New order")) == 1


def test_back_leads_to_the_unpaid_order_and_to_the_cart_with_its_coupon(at_stripe, stripe):
    page = at_stripe
    page.go_back()
    shows(page, "is not paid yet:")
    expect(page.get_by_text("Thank you")).to_have_count(0)
    press(page, "Cancel it and get my cart back")
    shows(page, "Here is your cart again")
    main = page.get_by_role("main")
    expect(main).to_contain_text("Blue Oxford Shirt")
    expect(main.locator(".totals")).to_contain_text("WELCOME10")
    jobs.sweep()
    assert Order.objects.get().status == "cancelled"
    assert stripe.account.all("checkout.session")[0]["status"] == "expired"


def test_a_payment_that_is_reported_late_keeps_its_order(at_stripe, stripe, mail):
    page, order = at_stripe, Order.objects.get()
    stripe.forbidden.add("checkout")
    press(page, "Pay")
    shows(page, "We are checking your payment")
    Order.objects.update(expires=timezone.now() - timedelta(hours=1))
    closing.expire(order.pk)
    assert len(mail(OFFICE, "A payment cannot be read")) == 1
    stripe.forbidden.clear()
    poll_now("charges.settle")
    page.reload()
    shows(page, "Thank you. Your order is paid.")
    assert stripe.account.refunded == []


def test_a_difference_is_paid_then_refunded_and_a_dispute_holds_the_order(
    at_stripe, stripe, phone, mail
):
    page, order = at_stripe, Order.objects.get()
    dearer = factories.variant("58.00", of=order.lines.get().variant)
    press(page, "Pay")
    follow(page, "Swap size or colour")
    page.get_by_label("Replace with").select_option(str(dearer.pk))
    press(page, "Review")
    shows(page, "or the change is undone")
    press(page, "Confirm the change")
    press(page, "Pay")
    page.wait_for_url("/orders/*/")
    assert (len(stripe.account.charged), sum(stripe.account.charged)) == (2, fresh(order).total)

    office = at_the_office(phone, order)
    follow(office, "Refund")
    office.locator("[name=amount]").fill("3.00")
    press(office, "Refund")
    shows(office, "We will refund $3.00")
    assert stripe.account.refunded == [300]

    stripe.account.dispute()
    poll_now(".watch")
    assert len(mail(OFFICE, "disputes")) == 1
    # The page is from before the dispute, so it still has the button.
    with office.expect_navigation():
        press(office, "Start preparing")
    expect(office.get_by_text("Disputed", exact=True)).to_be_visible()
    expect(office.get_by_text("The payment is disputed")).to_have_count(2)
    expect(office.get_by_role("button", name="Start preparing")).to_have_count(0)


def test_a_late_transfer_is_revived_and_cancelled_with_a_bank_account(phone, shopper, mail):
    order = factories.order(shopper, {variant_of("Blue Oxford Shirt"): 1}, "bank_transfer")
    Order.objects.update(expires=timezone.now())
    closing.expire(order.pk)
    office = at_the_office(phone, order)
    follow(office, "Mark as paid")
    shows(office, "The order has expired, but its items are in stock")
    press(office, "Mark as paid")
    shows(office, "is marked as paid")

    page = phone(shopper.email, order.get_absolute_url())
    follow(page, "Cancel the order")
    page.get_by_label("Your bank account").fill("Sam, DE89 3704 0044 0532 0130 00")
    press(page, "Review")
    shows(page, "the account that ends in 3000")
    press(page, "Cancel the order")
    follow(page, "Change the account")
    page.get_by_label("Your bank account").fill("Sam, NL91 ABNA 0417 1643 00")
    press(page, "Review")
    press(page, "Use this account")
    shows(page, "We will send it to the bank account")
    office.reload()
    expect(office.get_by_text("NL91 ABNA 0417 1643 00")).to_be_visible()
    assert len(mail(OFFICE, "NL91 ABNA")) == 1
    office.goto("/admin/")
    expect(office.get_by_text("of refunds that are pending")).to_be_visible()


def test_a_top_up_by_transfer_is_emailed_and_cancelled(phone, shopper, mail):
    page = phone(shopper.email, "/account/deposit/")
    page.get_by_label("Amount").fill("20")
    page.get_by_role("radio", name="Bank transfer").check()
    press(page, "Top up and pay")
    shows(page, "Our Bank 4711")
    press(page, "Cancel this top-up")
    shows(page, "The top-up is cancelled")
    assert len(mail(shopper.email, "Our Bank 4711")) == 1
