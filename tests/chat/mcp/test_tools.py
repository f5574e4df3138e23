import pytest
from mcp import MCPError

from chat.mcp import approval_flow
from chat.models import Conversation


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_call_runs_as_the_tokens_user_in_either_protocol(assistant_of, person, mode):
    for user in (person("ann"), person("bob")):
        reply = assistant_of(user, mode=mode).attempt("echo_list")
        assert reply.structured_content["user"] == user.pk
    assert not Conversation.objects.exists(), "A read stores nothing."


def test_annotations_follow_the_effect(assistant):
    tools = assistant.tools()

    def hints(name):
        return tools[name].annotations.read_only_hint, tools[name].annotations.destructive_hint

    assert hints("shows_list") == hints("bookings_quote_create") == (True, False)
    assert hints("wishes_create") == (False, False)
    assert hints("bookings_create") == (False, True)
    assert hints("approval_status") == (True, False)
    assert tools["bookings_create"].title == "Book seats"
    assert tools["bookings_create"].input_schema["required"] == ["show"]


def test_staff_hidden_and_handoff_tools_are_not_served_even_to_staff(assistant_of, person):
    assistant = assistant_of(person(is_staff=True))
    for name in ("staff_shows_create", "passwords_create", "handoff_create"):
        assert name not in assistant.tools()
        with pytest.raises(MCPError, match="no tool named"):
            assistant.attempt(name)


def test_a_tool_that_the_token_may_not_use_cannot_even_be_proposed(assistant_of, ann, theatre):
    theatre.tokens["read-ann"], ann.token = ann.pk, "read-ann"
    reader = assistant_of(ann)
    assert "bookings_list" in reader.tools() and "bookings_create" not in reader.tools()
    with pytest.raises(MCPError, match="no tool named"):
        reader.attempt("bookings_create", show=1)


def test_wrong_arguments_come_back_by_path_and_plain_slips_are_repaired(assistant):
    refusal = assistant.refusal("bookings_create", seats=0, guests=[{"age": 3}])
    assert "show" in refusal and "seats" in refusal and "guests[0]" in refusal
    assert "wait" in assistant.refusal("approval_status", approval="x", wait=600)
    assert assistant.call("shows_retrieve", id="1")["name"] == "Hamlet"


def test_the_apis_refusal_is_an_error_with_its_words(assistant):
    assert "There is no such show" in assistant.refusal("shows_retrieve", id=9)


def test_a_fault_of_ours_is_not_described_to_the_client(assistant_of, ann, monkeypatch):
    async def broken(*arguments):
        raise RuntimeError("a secret")

    monkeypatch.setattr(approval_flow, "ask", broken)
    with pytest.raises(MCPError, match="on our side"):
        assistant_of(ann, mode="legacy").attempt("donations_create", amount=1)


def is_read_only(request):
    return request.auth.startswith("read-")


def test_a_read_only_token_gets_only_reads_where_a_view_would_allow_more(
    assistant_of, ann, theatre, settings
):
    settings.CLERK = {**settings.CLERK, "IS_READ_ONLY": f"{__name__}.is_read_only"}
    theatre.tokens["read-ann"], ann.token = ann.pk, "read-ann"
    assert set(assistant_of(ann).tools()) == {
        "shows_list",
        "shows_retrieve",
        "bookings_list",
        "echo_list",
    }
