from chat.core import facts
from tests.scripted_model import call, fail, hang, say


def tools_of(frames, kind):
    return [frame["tool"] for frame in frames.all(kind)]


def test_a_sure_read_is_shown_before_the_model_answers_its_one_request(connect, model):
    model.script(hang())
    chat = connect()
    chat.send("message", text="what is on")
    assert chat.until("tool_result").types == ["said", "tool_call", "tool_result"]
    chat.ask("cancel")
    model.steps.clear()
    model.script(say("Two shows."))
    assert connect().say("what is on").text == "Two shows."
    assert model.requests[-1].result[0]["name"] == "Hamlet"
    assert "Hamlet" not in model.requests[-1].user


def test_the_same_result_again_is_no_second_card_and_another_one_is(connect, model):
    model.script(call("shows_list"), call("shows_list", q="hamlet"), say("There."))
    frames = connect().say("what is on")
    assert tools_of(frames, "tool_call") == tools_of(frames, "tool_result") == ["shows_list"] * 2
    assert len(frames.all("tool_result")[1]["data"]) == 1
    assert model.requests[1].result == model.requests[0].result


def test_a_guessed_id_writes_nothing_until_it_is_looked_up(connect, model, theatre):
    def look_up(seen):
        assert "Call shows_list" in seen.result
        assert not theatre.write_started.is_set()
        return call("shows_list")

    wish = call("wishes_create", show=2)
    model.script(wish, look_up, wish, say("Done."))
    assert tools_of(connect().say("Hello"), "tool_result") == ["shows_list", "wishes_create"]


def test_the_record_on_the_page_is_a_known_id(connect, model):
    model.script(call("wishes_create", show=2), say("Done."))
    frames = connect().say("Hello", page="/about/", rows={"shows_list": "2"})
    assert tools_of(frames, "tool_result") == ["wishes_create"]


def test_a_read_that_misses_on_a_guessed_id_is_told_where_to_look(connect, model):
    model.script(call("shows_retrieve", id=12345), fail(400))
    connect().say("Hello")
    assert "Call shows_list" in model.requests[1].result["error"]["advice"]


def test_a_call_written_as_text_reaches_nobody_as_text(connect, model):
    model.script(say('<tool_call> {"name": "shows_list", "arguments": {}} </tool_call>'), "Two.")
    frames = connect().say("Hello")
    assert (frames.text, tools_of(frames, "tool_result")) == ("Two.", ["shows_list"])


def some_facts():
    return ["Doors open\nat 7.", "x" * facts.MOST_CHARACTERS, "The bar takes cards."]


def test_the_model_is_told_the_sites_facts_that_fit_whole(connect, model, settings):
    settings.CLERK = {**settings.CLERK, "FACTS": f"{__name__}.some_facts"}
    model.script(say("At 7."))
    connect().say("Hello")
    assert "\nDoors open at 7.\nThe bar takes cards." in model.requests[0].instructions
