"""What a person does in more than one journey."""

from playwright.sync_api import expect

from shop.accounts.models import User
from shop.sales.models import Variant
from tests.shop import factories

PHONE = {"width": 360, "height": 740}


def open_chat(page):
    widget = page.locator(".clerk-panel")
    page.locator(".clerk-launcher").click()
    expect(widget.locator(".clerk-status")).not_to_have_attribute("data-state", "connecting")
    return widget


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def approve(widget):
    """Approve the card that waits, and see it done."""
    button = widget.locator("[data-clerk-verdict=approve]")
    approval = button.evaluate("button => button.closest('[data-approval]').dataset.approval")
    button.click()
    expect(widget.locator(f"[data-approval='{approval}']")).to_have_attribute("data-state", "done")


def variant_of(name):
    return Variant.objects.filter(product__name=name).first()


def bought(email, *names):
    """An order for one of each product, paid from the deposit."""
    return factories.order(User.objects.get(email=email), {variant_of(name): 1 for name in names})
