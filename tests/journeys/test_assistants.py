"""The official SDK's client, and a customer in a browser."""

import queue
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from django.apps import apps
from mcp import MCPError
from mcp.client.auth import OAuthClientProvider, OAuthFlowError
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from chat.models import Trace
from shop.accounts.models import User
from shop.demo import store
from shop.orders.models import Order
from tests.chat.mcp.client import connected
from tests.journeys.steps import PHONE, press, variant_of
from tests.journeys.test_accessibility import serious_faults
from tests.loopback import Loopback
from tests.shop.assistants.program import answer_in


class Desktop(Loopback):
    """A program on the customer's computer: where the browser returns, and its stored tokens."""

    tokens = client = None

    def __init__(self):
        self.links, self.answers = queue.Queue(), queue.Queue()
        super().__init__()

    def handle(self, request, body):
        if request.path.startswith("/back"):
            self.answers.put(answer_in(request.path))
        request.answer(200, b"Connected", {"Content-Type": "text/plain"})

    def auth(self, shop):
        async def show(link):
            self.links.put(link)

        async def wait():
            answer = self.answers.get(timeout=60)
            return AuthorizationCodeResult(**{"code": "", **answer})

        about = OAuthClientMetadata(client_name="Desk", redirect_uris=[f"{self.origin}/back"])
        return OAuthClientProvider(f"{shop}/mcp", about, self, show, wait)

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


@pytest.fixture
def desktop():
    with Desktop() as program:
        yield program


def test_from_no_token_to_an_approved_order_then_refresh_then_revoke(server, demo, visit, desktop):
    auth = desktop.auth(server.url)

    def call(tool, **arguments):
        with connected(server.url, auth=auth) as assistant:
            return assistant.call(tool, **arguments)

    with ThreadPoolExecutor(1) as program:
        adding = program.submit(call, "cart_add", variant=variant_of("Brass Pocket Compass").pk)
        page = visit(path=desktop.links.get(timeout=30), viewport=PHONE, also=[desktop.origin])
        page.locator("[name=login]").fill(store.SHOPPER)
        page.locator("[name=password]").fill(demo[store.SHOPPER])
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text("It calls itself “Desk”")
        page.wait_for_load_state()
        assert serious_faults(page) == []
        press(page, "Connect")
        adding.result(timeout=30)

        before, asked = Order.objects.count(), call("orders_create", payment="deposit")
        first = desktop.tokens
        bearer = {"Authorization": f"Bearer {first.access_token}"}
        with httpx2.Client(base_url=server.url, headers=bearer, trust_env=False) as holder:
            assert holder.post("/api/v1/orders/", json={"payment": "deposit"}).status_code == 401
            assert holder.get(asked["url"]).headers["location"].startswith("/accounts/login/")
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{server.url[4:]}/ws/chat/", additional_headers=bearer, proxy=None)
        assert Order.objects.count() == before
        page.goto(asked["url"])
        page.get_by_role("main").get_by_role("button").first.click()
        done = call("approval_status", approval=asked["approval"], wait=20)
        assert Order.objects.get(pk=done["result"]["id"]).channel == "mcp"

        auth.context.token_expiry_time = time.time() - 1
        assert call("orders_list")["results"][0]["id"] == done["result"]["id"]
        assert desktop.tokens.refresh_token != first.refresh_token and desktop.links.empty()
        with pytest.raises(ExceptionGroup) as ended, connected(server.url, first.access_token):
            pass
        assert ended.group_contains(MCPError, match="not valid")

        page.goto("/account/assistants/")
        assert serious_faults(page) == []
        press(page, "Disconnect")
        expect(page.get_by_role("main")).to_contain_text("No assistant is connected")
        listing = program.submit(call, "orders_list")
        page.goto(desktop.links.get(timeout=30))
        press(page, "Cancel")
        with pytest.raises(ExceptionGroup) as declined:
            listing.result(timeout=30)
        assert declined.group_contains(OAuthFlowError)

    traces = Trace.objects.filter(kind="mcp").order_by("started")
    assert [trace.outcome for trace in traces] == ["done", "waiting", "done", "done"]
    assert {trace.person for trace in traces} == {User.objects.get(email=store.SHOPPER)}
    assert first.access_token not in str([trace.record for trace in traces])
    admin = visit(store.OWNER, f"/admin/chat/trace/{traces[1].pk}/change/")
    expect(admin.locator(".trace-page")).to_contain_text(store.SHOPPER)


def test_a_stranger_searches_and_gets_a_link_to_a_filled_cart(server, visit, settings):
    def rows():
        return {model: model.objects.count() for model in apps.get_models() if model is not Trace}

    before = rows()
    with connected(server.url, path="/mcp/public") as assistant:
        tools = assistant.tools()
        assert set(tools) == {name.rpartition(".")[2] for name in settings.CLERK["PUBLIC_TOOLS"]}
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        found = assistant.call("products_list", q="brass compass")["results"][0]
        variant = assistant.call("products_retrieve", id=found["id"])["variants"][0]["id"]
        link = assistant.call("cart_link", items=[{"variant": variant, "quantity": 2}])["url"]
        assert "No variant" in assistant.refusal("cart_link", items=[{"variant": 10**9}])
        assert "Only" in assistant.refusal(
            "cart_link", items=[{"variant": variant, "quantity": 999}]
        )
    assert rows() == before
    page = visit(path=link)
    expect(page.get_by_role("main")).to_contain_text("Brass Pocket Compass")
    expect(page.get_by_role("main").get_by_role("spinbutton")).to_have_value("2")
