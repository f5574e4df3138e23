def test_a_forms_fields_become_typed_nested_arguments(connect, person):
    fields = [
        ["show", "1"],
        ["seats", ""],
        ["guests.0.name", ""],
        ["guests.1.name", "007"],
        ["guests.1.age", "40"],
        ["contact.email", "a@example.com"],
    ]
    approval = connect(person()).ask("call", tool="bookings_create", fields=fields).one("approval")
    assert approval["arguments"] == {
        "show": 1,
        "guests": [{"name": "007", "age": 40}],
        "contact": {"email": "a@example.com"},
    }


def test_a_bad_field_brings_the_form_back_with_all_that_was_typed(connect, person):
    fields = [["show", "1"], ["guests.0.name", "Ann"], ["guests.0.age", "old"]]
    frames = connect(person()).ask("call", tool="bookings_create", fields=fields)
    html = frames.one("form")["html"]
    assert "guests[0].age" in frames.one("error")["message"]
    assert 'name="guests.0.name" value="Ann"' in html
    assert html.count("aria-invalid") == 1


def test_a_form_offers_things_by_name_where_the_api_wants_an_id(connect, person):
    chat = connect(person())
    for tool in ("bookings_create", "shows_retrieve"):
        html = chat.call(tool).one("form")["html"]
        assert '<option value="1">Hamlet' in html
        assert "&lt;b&gt;Cats" in html
        assert "aria-invalid" not in html


def test_a_form_names_the_choices_of_an_enum(connect, person):
    html = connect(person()).ask("form", tool="bookings_create").one("form")["html"]
    assert '<option value="st">Stalls</option>' in html


def test_a_result_with_no_card_is_a_table_whose_rows_open(connect):
    html = connect().call("shows_list").one("tool_result")["html"]
    assert '<th scope="col">Price</th>' in html
    assert "<b>" not in html
    assert 'data-clerk-call="shows_retrieve" data-arguments="{&quot;id&quot;:2}"' in html


def test_a_missing_card_falls_back_to_the_schema(connect, settings):
    settings.CLERK = {**settings.CLERK, "OVERRIDES": {"shows_retrieve": {"card": "missing"}}}
    assert "<dl" in connect().call("shows_retrieve", id=1).one("tool_result")["html"]


def test_a_layout_that_the_site_lacks_gives_the_form_from_the_schema(connect):
    chat = connect()
    form = chat.ask("form", tool="shows_list", layout="missing").one("form")
    assert 'data-tool="shows_list"' in form["html"]
    assert chat.ask("form", tool="shows_list", layout="../show").one("error")["code"] == "bad_frame"
