"""Plain view sets with no hints: titles, names, previews, edits, pages, files and time zones."""

import html
import io
import json
import re
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils.html import strip_tags
from PIL import Image
from playwright.sync_api import expect

from tests.chat import browser
from tests.chat.wire import Chat
from tests.other_sites.running import Project
from tests.scripted_model import ScriptedModel, call, say

LISTS = {"dogs_list": 60, "feedings_list": 305, "outings_list": 70, "diets_list": 45}


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def kennel(tmp_path_factory, model):
    data = tmp_path_factory.mktemp("kennel")
    with Project("kennel", sys.executable, data, **model.env).serving() as it:
        it.media = data / "media"
        yield it


@pytest.fixture
def connect(kennel):
    """Opens a chat, whose `http` is a client with the same session."""
    chats = []

    def open_chat(name="ann"):
        http = kennel.client()
        http.get(f"/as/{name}/")
        http.headers["Origin"] = kennel.url
        cookie = f"sessionid={http.cookies['sessionid']}"
        chats.append(Chat(kennel.url, {"Origin": kennel.url, "Cookie": cookie}))
        chats[-1].http = http
        return chats[-1]

    yield open_chat
    for chat in chats:
        chat.close()
        chat.http.close()


def words(frame):
    shown = frame["html"].partition("<details><summary>What will be sent")[0]
    return " ".join(html.unescape(strip_tags(shown.replace("<", " <"))).split())


def upload(chat, content, name="a.txt"):
    return chat.http.post(f"/api/chat/files/{chat.id}/", params={"name": name}, content=content)


def test_a_delete_shows_its_record_with_names_and_local_times(connect):
    approval = connect().call("feedings_destroy", id=2).one("approval")
    assert approval["title"] == "Delete feeding"
    for fact in ("Eater Zorro", "July 1, 2026, 5:30 a.m.", "Dry food", "diet1, diet2"):
        assert fact in words(approval)


def test_a_title_has_the_models_own_name(connect):
    assert connect().call("outings_list").one("tool_result")["title"] == "List long walks"


def test_names_and_zones_are_each_persons_own(connect):
    connect("ann").call("feedings_retrieve", id=2)
    shown = words(connect("bob").call("feedings_destroy", id=2).one("approval"))
    assert "Eater 60" in shown and "12:30 p.m." in shown and "Zorro" not in shown


def test_an_edit_shows_old_and_new_by_name(connect):
    approval = connect().call("feedings_partial_update", id=2, eater=2, food="w").one("approval")
    assert "#2 · Zorro · July 1, 2026, 5:30 a.m. · Dry food" in words(approval)
    assert "Eater Zorro #60 → Bella #2 Food Dry food → Wet food" in words(approval)


def test_a_result_has_names_for_its_ids(connect):
    shown = words(connect().call("feedings_list").one("tool_result"))
    assert "Eater Rex" in shown and "Eater Zorro" in shown


def test_a_form_offers_the_rows_of_every_page_by_their_own_ids(connect):
    form = connect().ask("form", tool="dogs_create").one("form")["html"]
    assert '<option value="60">Zorro</option>' in form


def test_a_link_to_another_record_is_offered_and_shown_by_name(connect, kennel):
    chat, link = connect(), f"{kennel.url}/api/dogs/zorro/"
    assert f'"{link}">Zorro<' in chat.ask("form", tool="outings_create").one("form")["html"]
    approval = chat.call("outings_partial_update", id=1, dog=link).one("approval")
    assert "Dog Bella → Zorro" in words(approval)


def test_a_list_with_no_search_of_its_own_is_searched_page_by_page(connect):
    chat = connect()
    assert 'name="find:id"' in chat.ask("form", tool="feedings_destroy").one("form")["html"]
    form = chat.ask("form", tool="feedings_destroy", fields=[["find:id", "305"]]).one("form")
    assert re.findall(r'<option value="(\d+)"[^>]*>#\d+ · (\w+)', form["html"]) == [("305", "Rex")]


@pytest.mark.parametrize("tool", LISTS)
def test_next_leads_through_every_row_once(connect, tool):
    chat, arguments, seen = connect(), {}, []
    while arguments is not None:
        card = chat.call(tool, **arguments).one("tool_result")["html"]
        buttons = re.findall(r'data-arguments="([^"]*)">(\w+)<', card)
        seen += [given for given, label in buttons if label == "Open"]
        following = (json.loads(html.unescape(each)) for each, label in buttons if label == "Next")
        arguments = next(following, None)
    assert len(seen) == len(set(seen)) == LISTS[tool]


@pytest.mark.parametrize("tool", LISTS)
def test_a_model_that_follows_next_gets_every_row_once(connect, model, tool):
    chat, arguments, seen = connect(), {}, []
    while arguments is not None:
        model.script(call(tool, **arguments), say("There."))
        chat.say("Go on")
        page = model.requests[-1].result
        page = {"results": page} if isinstance(page, list) else page
        seen += [row["id"] for row in page["results"]]
        arguments = page.get("next")
    assert seen == list(range(1, LISTS[tool] + 1))


def test_the_model_is_told_the_users_own_date_time_and_offset(connect, model):
    model.script(say("Early."))
    connect().say("What time is it?")
    [told] = re.findall(r"Now: \w+ (.{16}) UTC([-+]\d{4})", str(model.requests[-1].messages))
    then, now = datetime.fromisoformat("".join(told)), datetime.now(ZoneInfo("America/Los_Angeles"))
    assert then.utcoffset() == now.utcoffset() and (now - then).total_seconds() < 120


@pytest.mark.parametrize(
    ("text", "tool"),
    [("record a feeding", "feedings_create"), ("log a long walk", "outings_create")],
)
def test_guided_mode_opens_the_form_that_creates(connect, model, text, tool):
    model.script(*[say("")] * 4)  # guided mode takes over from a model that gives no answer
    assert connect().say(text).one("form")["tool"] == tool


def test_a_file_serves_only_its_own_conversation_and_name_and_only_once(connect, kennel):
    ann, bob = connect(), connect("bob")
    handle = upload(bob, b"\x00\xffpapers", "../vet é.txt").json()["handle"]

    def send(chat, papers, slug):
        asked = chat.call("dogs_create", name="Max", slug=slug, papers=papers).one("approval")
        return chat.approve(asked).one("tool_result")

    assert "no longer here" in words(send(ann, handle, "a"))
    assert "no longer here" in words(send(bob, f"{handle}.pdf", "b"))
    assert send(bob, handle, "c")["ok"]
    assert (kennel.media / "vet_é.txt").read_bytes() == b"\x00\xffpapers"
    assert "no longer here" in words(send(bob, handle, "d"))


def test_files_are_limited_and_are_taken_only_from_those_with_a_use_for_them(connect, kennel):
    chat = connect()
    assert "too large" in upload(chat, b"x" * 100_001).json()["message"]
    assert [upload(chat, b"x").status_code for _ in range(21)] == [201] * 20 + [400]
    with kennel.client() as http:
        http.get("/api/chat/session/")
        http.headers["Origin"] = kennel.url
        cookie = f"sessionid={http.cookies['sessionid']}"
        guest = Chat(kennel.url, {"Origin": kennel.url, "Cookie": cookie})
        guest.http = http
        assert "does not take files" in upload(guest, b"x").json()["message"]
        guest.close()


def test_a_person_adds_edits_and_uploads_in_a_browser_of_another_zone(kennel, model, chromium):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    with browser.open_page(chromium, kennel.url, timezone_id="Asia/Tokyo") as page:
        page.goto("/as/ann/", wait_until="networkidle")
        page.get_by_role("button", name="Ask Clerk").click()
        form, approval = page.locator(".clerk-form").last, page.locator(".clerk-approval").last

        def press(name):
            page.get_by_role("button", name=name, exact=True).last.click()

        def propose(tool, **arguments):
            model.script(call(tool, **arguments), say("There."))
            browser.say(page, " ".join(map(str, [tool, *arguments.values()])))

        def approve():
            press("Approve")
            expect(approval).to_have_attribute("data-state", "done")

        propose("feedings_retrieve", id=2)
        press("Edit feeding")
        expect(form.get_by_label("Time")).to_have_value("2026-07-01T05:30:15")
        expect(form.get_by_label("Eater")).to_have_value("60")
        press("Continue")
        expect(page.get_by_role("log")).to_contain_text("Nothing was changed.")
        form.get_by_label("Grams").fill("")
        for diet in ("diet1", "diet2"):
            form.get_by_label(diet, exact=True).uncheck()
        press("Continue")
        expect(approval.locator("ins")).to_have_count(2)
        press("Change")
        expect(approval).to_have_attribute("data-state", "withdrawn")
        page.wait_for_function("!document.querySelector('.clerk-step:not([hidden])')")
        form.get_by_label("Time").fill("2026-12-01T05:30")
        press("Continue")
        expect(approval).to_contain_text("Dec. 1, 2026, 5:30 a.m.")
        approve()
        assert page.request.get("/api/feedings/2/").json() == {
            **{"id": 2, "eater": 60, "time": "2026-12-01T05:30:00-08:00", "food": "d"},
            **{"grams": None, "notes": "Ate\r\nall", "diets": []},
        }

        propose("dogs_create", name="Luna", slug="luna")
        press("Change")
        form.get_by_text("More options").click()
        file = {"name": "luna.png", "mimeType": "image/png", "buffer": picture.getvalue()}
        form.get_by_label("Portrait").set_input_files({**file, "buffer": b"x" * 100_001})
        press("Continue")
        expect(form.get_by_role("alert")).to_contain_text("too large")
        form.get_by_label("Portrait").set_input_files(file)
        press("Continue")
        expect(approval).to_contain_text("luna.png")
        approve()
        assert (kennel.media / "luna.png").read_bytes() == picture.getvalue()
        assert page.request.get("/api/dogs/luna/").json()["is_friendly"] is True
