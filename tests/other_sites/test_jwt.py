"""The widget as a script tag, on another origin than an API that knows only JWT."""

import copy
import sys
import time

import jwt
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.chat import browser
from tests.chat.mcp.client import connected
from tests.chat.wire import Chat
from tests.loopback import Loopback
from tests.other_sites.running import Project
from tests.scripted_model import ScriptedModel, call, say

SECRET_KEY = "for tests only, and long enough for HMAC-SHA256"
PAGE = """<!DOCTYPE html><title>Notes</title>
<script>window.clerkToken = async () => sessionStorage.getItem("access");</script>
<script src="{api}/api/chat/widget/embed.js"></script>
<h1>Notes</h1>"""


class FrontEnd(Loopback):
    def handle(self, http, content):
        http.answer(200, PAGE.format(api=self.api).encode(), {"Content-Type": "text/html"})


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def front():
    with FrontEnd() as server:
        yield server


@pytest.fixture(scope="module")
def api(tmp_path_factory, front, model):
    data = tmp_path_factory.mktemp("notes")
    with Project(
        "notes", sys.executable, data, FRONT_END=front.origin, **model.env
    ).serving() as it:
        front.api = it.url
        yield it


def token_of(api, name, seconds=None):
    with api.client() as client:
        token = client.post("/api/token/", json={"username": name, "password": "secret"})
    claims = jwt.decode(token.json()["access"], SECRET_KEY, ["HS256"])
    return jwt.encode(claims | ({"exp": int(time.time()) + seconds} if seconds else {}), SECRET_KEY)


def test_a_page_on_another_origin_chats_as_whoever_holds_its_token(api, front, model, chromium):
    with browser.open_page(chromium, front.origin) as page:
        page.route(f"{api.url}/**", lambda route: route.continue_())

        def store(token):
            page.evaluate("token => sessionStorage.setItem('access', token)", token)

        def become(token):
            store(token)
            page.evaluate("document.dispatchEvent(new Event('clerk:identity'))")

        sockets = []
        page.on("websocket", lambda socket: sockets.append(socket.url))
        page.goto("/", wait_until="networkidle")
        launcher, log = page.get_by_role("button", name="Ask Clerk"), page.get_by_role("log")
        expect(launcher).to_have_count(0)

        become(token_of(api, "ann"))
        launcher.click()
        model.script(
            call("notes_create", text="Buy milk"), say("Saved in [your notes](/api/notes/).")
        )
        browser.say(page, "Note that I must buy milk")
        expect(page.get_by_role("button", name="Approve")).to_be_visible()

        # The socket's token runs out while the card waits, and the page gets a new one.
        store(token_of(api, "ann", seconds=3))
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        page.wait_for_timeout(3100)
        store(token_of(api, "ann"))
        page.get_by_role("button", name="Approve").click()
        link = log.get_by_role("link", name="your notes")
        expect(link).to_have_attribute("href", f"{api.url}/api/notes/", timeout=15_000)
        assert model.requests[-1].result == {"text": "Buy milk", "author": "ann"}
        assert len(sockets) == 1 and "ey" not in sockets[0], "No token is ever in an address."
        expect(page.locator(".clerk-panel")).to_have_css("position", "fixed")

        page.reload()
        expect(log).to_contain_text("Buy milk", timeout=15_000)

        become("")
        expect(page.locator("#clerk")).to_have_css("display", "none")
        assert "milk" not in page.content()
        become(token_of(api, "bob"))
        launcher.click()
        model.script(call("notes_list"), say("You have none."))
        browser.say(page, "What are my notes?")
        expect(log).to_contain_text("You have none.", timeout=15_000)
        assert model.requests[-1].result == [] and "milk" not in str(model.requests[-1].messages)


def test_a_socket_cannot_be_renewed_as_someone_else(api, front):
    chat = Chat(api.url, {"Origin": front.origin}, ready=False, auth="frame")
    chat.send("auth", token=token_of(api, "ann"))
    chat.until("ready")
    chat.send("auth", token=token_of(api, "bob"))
    assert chat.receive()["code"] == "identity"
    with pytest.raises(ConnectionClosed):
        chat.receive()


def test_an_origin_that_is_not_listed_gets_no_socket(api):
    with pytest.raises(InvalidStatus, match="403"):
        Chat(api.url, {"Origin": "https://other.example"}, auth="frame")


def test_only_the_widgets_own_files_are_served(api):
    with api.client() as client:
        for name in ("missing.js", "..%2F..%2Fconf.py"):
            assert client.get(f"/api/chat/widget/{name}").status_code == 404


def test_mcp_takes_the_same_token_and_no_tool_handles_tokens(api):
    with connected(api.url, token_of(api, "bob")) as assistant:
        own = {name for name in assistant.tools() if not name.startswith("approval_")}
        assert own == {"notes_list", "notes_create"}
        assert assistant.call("notes_list") == []


def test_any_process_can_answer_for_an_mcp_approval(api):
    token = token_of(api, "bob")
    with (
        copy.copy(api).serving() as other,
        connected(api.url, token) as here,
        connected(other.url, token, mode="legacy") as there,
    ):
        asked = here.call("notes_create", text="Call Ann")
        assert there.status(asked)["status"] == "waiting"
        assert there.call("notes_create", text="Call Ann")["approval"] == asked["approval"]
