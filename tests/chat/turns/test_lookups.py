"""Names for ids, on an API that gives no hints about them."""

import re

from django.utils.html import strip_tags


def words(frame):
    shown = frame["html"].partition("<details><summary>What will be sent")[0]
    return " ".join(strip_tags(shown.replace("</dt>", " ")).split())


def test_an_approval_names_what_it_changes_and_shows_old_beside_new(connect, person):
    chat = connect(person(is_staff=True), staff=1)
    approval = chat.call("staff_shows_partial_update", id=1, price="24.5").one("approval")
    assert "Hamlet #1" in words(approval)
    assert "Price $30.00 → $24.50" in words(approval)
    assert ">24.5<" in approval["html"]


def test_a_name_in_an_approval_stays_text(connect, person):
    chat = connect(person(is_staff=True), staff=1)
    html = chat.call("staff_shows_partial_update", id=2, name="<i>").one("approval")["html"]
    assert ("<b>" in html, "<i>" in html, "&lt;b&gt;Cats" in html) == (False, False, True)


def test_the_form_for_a_change_names_its_subject_and_shows_what_it_has_now(connect, person):
    chat = connect(person(is_staff=True), staff=1)
    form = chat.ask("form", tool="staff_shows_partial_update", arguments={"id": 1}).one("form")
    assert '<input type="hidden" name="id" value="1">' in form["html"]
    assert "Hamlet" in words(form)
    assert "Price (USD)" in words(form)
    assert 'placeholder="30.00"' in form["html"]


def test_a_list_too_long_to_offer_is_searched_and_the_form_keeps_its_values(connect, theatre):
    theatre.shows |= {n: {"id": n, "name": f"Play{n}", "price": "1.00"} for n in range(3, 300)}
    chat = connect()
    assert 'name="find:show"' in chat.ask("form", tool="wishes_create").one("form")["html"]
    found = chat.ask("form", tool="wishes_create", fields=[["find:show", "play299"]]).one("form")
    assert re.findall(r'<option value="(\d+)" selected>(\w+)', found["html"]) == [
        ("299", "Play299")
    ]
    fields = [["show", "299"], ["find:show", "play299"]]
    assert chat.ask("call", tool="wishes_create", fields=fields).one("tool_result")["ok"]


def test_with_nothing_to_choose_from_there_is_no_form(connect, theatre):
    theatre.shows.clear()
    frames = connect().ask("form", tool="wishes_create")
    assert frames.types == ["notice", "done"]
