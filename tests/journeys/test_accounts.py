"""Making a worker's account, changing one's address, and an email that was refused."""

from allauth.account.models import EmailAddress
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from shop.accounts.models import User
from shop.demo.store import OWNER, SHOPPER
from shop.jobs import mail
from shop.jobs.models import Job
from shop.orders.models import Order

WORKER, PASSWORD = "worker@example.com", "a long passphrase"


def add_account(page, email):
    page.locator("#id_email").fill(email)
    for field in ("#id_password1", "#id_password2"):
        page.locator(field).fill(PASSWORD)
    page.get_by_label("Warehouse").check()
    page.get_by_role("button", name="Save", exact=True).click()


def test_a_role_makes_a_worker_and_a_duplicate_email_gets_a_sentence(phone):
    Group.objects.get_or_create(name="Warehouse")
    page = phone(OWNER, "/admin/accounts/user/add/")
    add_account(page, SHOPPER.upper())
    expect(page.get_by_text("An account with this email already exists.")).to_be_in_viewport()
    assert "one_account_per_email" not in page.content()

    add_account(page, WORKER)
    expect(page.get_by_text("was added successfully")).to_be_visible()
    expect(phone(WORKER, "/admin/").get_by_role("heading", name="Dashboard").first).to_be_visible()


def test_making_another_accounts_email_primary_is_refused_in_view(phone):
    EmailAddress.objects.create(user=User.objects.get(email=SHOPPER), email=OWNER)
    page = phone(SHOPPER, "/accounts/email/")
    page.get_by_label(OWNER).check()
    page.get_by_role("button", name="Make it the main one").click()
    expect(page.get_by_text(f"Another account uses {OWNER}.")).to_be_in_viewport()


def test_staff_read_and_dismiss_a_refused_email(phone):
    mail.send("typo@example.com", "Order 1: Shipped", "Text", about=Order(pk=1))
    Job.objects.filter(task="shop.jobs.mail.deliver").update(
        due=None, attempts=1, last_error="550 No such user"
    )
    page = phone(OWNER, "/admin/jobs/job/")
    expect(page.get_by_text("typo@example.com")).to_be_in_viewport()
    page.get_by_role("link", name="Email: Order 1: Shipped").click()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("It is dismissed, and will not be sent.")).to_be_visible()
