"""Guided mode on a site that gives the router next to no examples."""


def test_with_no_model_the_chat_says_so_and_a_read_runs_on_the_users_words(connect):
    chat = connect()
    frames = chat.say("what is on like hamlet")
    assert chat.ready["mode"] == "guided"
    assert "No AI model is answering" in frames.text
    assert "error" not in frames.types
    assert frames.one("tool_call")["arguments"] == {"q": "what is on like hamlet"}
    assert [show["name"] for show in frames.one("tool_result")["data"]] == ["Hamlet"]


def test_a_write_that_lacks_its_record_opens_its_form(connect, theatre):
    frames = connect().say("add to my wish list")
    assert frames.one("form")["tool"] == "wishes_create"
    assert "Search shows" in frames.one("suggestions")["html"]
    assert not theatre.write_started.is_set()


def test_a_guest_is_told_when_signing_in_would_help(connect):
    chat = connect()
    assert chat.say("my bookings").one("error")["code"] == "sign_in"
    assert chat.call("bookings_list").one("error")["code"] == "sign_in"
    assert chat.call("staff_shows_create").one("error")["code"] == "not_found"


def test_words_that_name_no_task_go_to_the_sites_search(connect, theatre):
    chat = connect()
    for words in ("hamlet", "I wish I could see hamlet with my mother"):
        frames = chat.say(words)
        assert frames.one("tool_call")["tool"] == "shows_list"
        assert frames.one("tool_result")["data"][0]["name"] == "Hamlet"
    assert not theatre.write_started.is_set()


def test_the_pages_row_is_used_unless_the_words_name_another(connect):
    chat, rows = connect(), {"shows_list": "2"}
    assert chat.say("this show", rows=rows).one("tool_result")["data"]["id"] == 2
    other = chat.say("open the show Hamlet", rows=rows).one("tool_result")
    assert "Hamlet" in other["html"]
    assert "Macbeth" not in other["html"]


def test_a_page_that_names_no_real_list_or_row_is_ignored(connect):
    for rows in ({"nothing_list": "2"}, {"shows_list": "two"}, {"shows_list": "999"}):
        assert connect().say("hamlet", rows=rows).one("tool_result")["ok"]
