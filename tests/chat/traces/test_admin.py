import re

import pytest

from agentcore.evaluation import read_cases
from chat.models import Conversation, Trace
from chat.traces.anonymising import Anonymiser
from tests.scripted_model import call, say

LIST = "/admin/chat/trace/"


@pytest.fixture(autouse=True)
def plain_theme(theatre, settings):
    """The shop's sidebar and dashboard link to pages that the theatre lacks."""
    settings.UNFOLD = {}


def listed(client, query=""):
    return [row.summary for row in client.get(LIST + query).context["cl"].result_list]


def test_traces_need_their_own_permission(connect, desk):
    connect().say("what is on")
    trace = Trace.objects.get()
    pages = [LIST, f"{LIST}{trace.pk}/change/", f"{LIST}{trace.pk}/case/"]
    support, reader = desk("view_conversation", "change_conversation"), desk("view_trace", name="r")
    assert [support.get(page).status_code for page in pages] == [403] * 3
    assert [reader.get(page).status_code for page in pages] == [200] * 3
    assert reader.post(f"{LIST}{trace.pk}/delete/", {"post": "yes"}).status_code == 403


def test_deleting_a_conversation_takes_its_traces_along(connect, desk):
    connect().say("what is on")
    page = f"/admin/chat/conversation/{Conversation.objects.get().pk}/delete/"
    desk("view_conversation", "delete_conversation").post(page, {"post": "yes"})
    assert not Trace.objects.exists()


def test_a_colleagues_staff_turns_are_not_shown(connect, desk):
    mine, theirs = desk("view_trace"), desk("view_trace", name="other")
    connect(theirs.user, staff=1).say("theirs")
    assert (listed(mine), listed(theirs)) == ([], ["theirs"])
    for page in ("change", "case"):
        assert mine.get(f"{LIST}{Trace.objects.get().pk}/{page}/").status_code == 404


def test_the_filters_find_failed_handed_off_and_thumbed_down_turns(connect, person, desk):
    chat = connect(person())
    for words, helpful in [("liked", True), ("disliked", False)]:
        chat.ask("rate", turn=chat.say(words).one("said")["turn"], helpful=helpful)
    chat.call("shows_retrieve", id=9)
    handoff = chat.call("handoff_create").one("approval")
    title = chat.approve(handoff).one("tool_result")["title"]
    reader = desk("view_trace")
    assert listed(reader, "?show=failed") == ["Show details"]
    assert listed(reader, "?show=handed_off") == [title]
    assert listed(reader, "?show=thumbed_down") == ["disliked"]
    assert len(listed(reader, f"?conversation__id__exact={chat.id}")) == 5


def test_markup_in_a_trace_stays_text(connect, model, desk):
    markup = "</textarea><script>x</script>"
    model.script(call("shows_list", q=markup), call("shows_retrieve", id=markup), say(markup))
    connect().say(markup)
    reader, pk = desk("view_trace"), Trace.objects.get().pk
    for page in (LIST, f"{LIST}{pk}/change/", f"{LIST}{pk}/case/"):
        html = reader.get(page).text
        assert "<script>x" not in html
        assert "&lt;script&gt;x" in html


def test_a_draft_is_a_case_that_loads_and_names_nobody(connect, person, model, desk, tmp_path):
    booking = {"show": 1, "seats": 2, "contact": {"email": "ann@home.test"}}
    model.script(
        say("Hello"),
        call("shows_list", q="hamlet"),
        call("bookings_create", booking),
        say("Booked."),
    )
    ann = person("ann")
    # The shop's user has one name, and Django's has two.
    ann.name, ann.first_name, ann.last_name = "Ann Quill", "Ann", "Quill"
    ann.save()
    chat = connect(ann)
    chat.call("wishes_create", show=2)
    chat.say("I am Ann Quill, on 020 7946 0123")
    chat.approve(chat.say("Two for Hamlet, to ann@home.test").one("approval"))

    reader = desk("view_trace")
    *_, message, verdict = Trace.objects.order_by("started")
    first, second = (reader.get(f"{LIST}{t.pk}/case/?download").text for t in (message, verdict))
    assert first == second
    (path := tmp_path / "case.yaml").write_text(first)
    [case] = read_cases(path)
    assert [(step.tool, step.arguments) for step in case.given] == [("wishes_create", {"show": 2})]
    scene, checked = case.turns
    assert re.fullmatch(r"I am (\[name\] ?)+, on \[number\]", scene.prompt)
    assert scene.calls is None
    assert (checked.prompt, checked.lookups) == (
        "Two for Hamlet, to someone@example.com",
        ("shows_list",),
    )
    [expected] = checked.calls
    assert expected.arguments == {**booking, "contact": {"email": {"$contains": ""}}}


def test_details_that_a_call_carried_are_taken_out_of_the_words():
    address = {
        "name": "Zoë Okafor",
        "line1": "Flat 3, Birkenweg 12",
        "city": "Köln",
        "zip": "50667",
    }
    blank = Anonymiser(None, [{"arguments": {"to": address}, "result": {"name": "Blue shirt"}}])
    words = (
        "Blue shirt, order 1042 of 2027-01-02, for zoë at Birkenweg 12, 50667 Köln or 9 Elm Road"
    )
    assert blank.text(words) == (
        "Blue shirt, order 1042 of 2027-01-02, for [name] at [line1], [zip] [city] or [street]"
    )
