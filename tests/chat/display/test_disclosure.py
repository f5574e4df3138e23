import pytest

from chat.display import disclosure


@pytest.fixture
def use(theatre, monkeypatch):
    """Sets a model's address. Nothing is sent to it."""

    def set_address(address, fallback=None):
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        if fallback:
            monkeypatch.setenv("AGENT_FALLBACK_MODEL", "other")
            monkeypatch.setenv("AGENT_FALLBACK_BASE_URL", fallback)

    return set_address


@pytest.mark.parametrize(
    ("address", "named"),
    [
        ("https://llm.example/v1", "our AI provider, llm.example."),
        ("http://127.0.0.1:9/v1", "this site's model server."),
        ("http://[::1]:9/v1", "this site's model server."),
        ("http://localhost:9/v1", "this site's model server."),
    ],
)
def test_the_provider_is_named_unless_it_is_inside_the_site(use, address, named):
    use(address)
    assert f"is sent to {named}" in disclosure.text()


def test_a_fallback_is_named_too_and_the_setting_wins(use, settings):
    use("https://one.example", fallback="https://two.example")
    assert "one.example or our AI provider, two.example." in disclosure.text()
    settings.CLERK = {"PROVIDER": "Acme Ltd", "LIMITS": {"KEEP_DAYS": 7}}
    assert "sent to Acme Ltd." in disclosure.text()
    assert "deleted 7 days after" in disclosure.text()


def test_the_page_says_it_before_any_socket_is_open(model, client, db):
    assert "You are chatting with an AI" in client.get("/").text
