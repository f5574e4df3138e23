"""The two makers whose SDKs carry requests. Every other server imitates one of them."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Provider:
    sdk: str
    client: str
    url: str
    key: str
    """The variable that holds the key."""
    address: str
    """The variable that holds another server's address."""


OPENAI = Provider(
    "openai", "AsyncOpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"
)
ANTHROPIC = Provider(
    "anthropic",
    "AsyncAnthropic",
    "https://api.anthropic.com",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
)


def provider_for(model: str, base_url: str | None, api: str | None) -> Provider:
    """Anthropic's for its Messages API, which is the default for Claude with no other address."""
    if api:
        return ANTHROPIC if api.lower() == "messages" else OPENAI
    return ANTHROPIC if model.lower().startswith("claude") and not base_url else OPENAI
