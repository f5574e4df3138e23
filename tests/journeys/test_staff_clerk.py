"""Staff work by chat, in the admin. The model is scripted: this shows plumbing, not accuracy."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from agentcore.drf import Caller
from chat.core import runtime, visitors
from chat.turns import admission
from shop.accounts import tokens
from shop.backoffice import roles
from shop.coupons.models import Coupon
from shop.demo import store
from shop.orders.models import Order
from tests.journeys.steps import approve, bought, open_chat
from tests.scripted_model import call, say
from tests.shop.staff import member


@pytest.mark.parametrize("role", [*roles.ROLES, "none"])
def test_staff_have_just_the_tools_that_the_api_lets_them_call(server, demo, role):
    bearer = f"Bearer {tokens.issue(member(*roles.ROLES.get(role, ())), 'test')}"
    caller = Caller(headers={"host": "127.0.0.1", "authorization": bearer})
    admission.identify(caller, starting=True)
    theirs = {tool.name for tool in visitors.tools_for(caller, for_staff=True)}

    def is_let_in(tool):
        # No row has this id, and no operation takes this body, so nothing changes.
        path = re.sub(r"{\w+}", "999999", tool.operation.path)
        return api.request(tool.operation.method, path, json=[]).status_code != 403

    headers = {"Authorization": bearer}
    with httpx2.Client(base_url=server.url, headers=headers, trust_env=False) as api:
        for_staff = filter(runtime.is_for_staff, runtime.site().toolbox)
        assert theirs == {tool.name for tool in for_staff if is_let_in(tool)}
    assert ("staff_orders_ship" in theirs) == (role in ("Manager", "Warehouse"))
    assert ("staff_coupons_create" in theirs) == (role == "Manager")


def test_the_owner_ships_and_makes_a_coupon_and_then_reads_the_trace(visit, model):
    order = bought(store.SHOPPER, "Cotton Twill Cap")
    model.script(
        call("staff_orders_ship", id=order.pk, tracking_number="1Z999AA10123456784"),
        say("It has shipped."),
        call("staff_coupons_create", code="WEEKEND10", kind="percent", percent=10),
        say("It is made."),
    )
    page = visit(store.OWNER, "/admin/")
    open_chat(page)
    for words, answer in [
        (f"ship order {order.pk} with this tracking number 1Z999AA10123456784", "shipped"),
        ("make a 10% coupon for the weekend", "made"),
    ]:
        page.locator(".clerk-composer textarea").fill(words)
        page.keyboard.press("Enter")
        approve(page)
        expect(page.locator(".clerk-prose").last).to_contain_text(answer)
    assert "staff_orders_ship" in model.requests[0].tools
    assert "staff_coupons_create" in model.requests[2].tools
    assert Order.objects.get(pk=order.pk).parcels.get().tracking_number == "1Z999AA10123456784"
    assert Coupon.objects.get(code="WEEKEND10").percent == 10

    page.goto("/admin/chat/trace/?q=weekend")
    page.get_by_role("link", name="make a 10% coupon").dispatch_event("click")
    expect(page.get_by_role("list", name="Timeline")).to_contain_text("Approval asked")
    page.get_by_role("link", name="Draft an evaluation case").dispatch_event("click")
    expect(page.get_by_label("YAML")).to_have_value(re.compile("tool: staff_coupons_create"))
