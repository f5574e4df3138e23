"""A model's settings, from the environment's variables."""

import json
from collections.abc import Mapping
from typing import Any

from agentcore.errors import KeyRefused, ModelError
from agentcore.models.providers import ANTHROPIC, OPENAI, Provider, provider_for

DEFAULT_MODEL = "gpt-5.4-mini"


class Environment:
    """A variable that is blank counts as unset."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self.name = self._get("AGENT_MODEL") or DEFAULT_MODEL
        self.provider = self._provider(self.name)

    @property
    def has_model(self) -> bool:
        """Anthropic's variables count only for Claude, since many shells hold them anyway."""
        providers = (OPENAI, self.provider)
        return any(self._get(each.key) or self._get(each.address) for each in providers)

    def first(self) -> dict[str, Any]:
        return self._at_its_provider(self.name) | {"headers": self._headers("AGENT_HEADERS")}

    def fallback(self) -> dict[str, Any] | None:
        """One at another address, or with a key of its own, gets nothing of the first model's."""
        if not (name := self._get("AGENT_FALLBACK_MODEL")):
            return None
        own = {
            "base_url": self._get("AGENT_FALLBACK_BASE_URL"),
            "api_key": self._get("AGENT_FALLBACK_API_KEY"),
        }
        headers = self._headers("AGENT_FALLBACK_HEADERS")
        if any(own.values()):
            return {"name": name, **own, **self._timeout(), "headers": headers}
        if self._provider(name) is self.provider:
            headers = self._headers("AGENT_HEADERS") | headers
        return self._at_its_provider(name) | {"headers": headers}

    def _at_its_provider(self, name: str) -> dict[str, Any]:
        provider, context = self._provider(name), self._get("AGENT_CONTEXT") or "0"
        if not context.isdecimal():
            raise ModelError("AGENT_CONTEXT must be a number of tokens, such as 16384.")
        address, key = self._get(provider.address), self._get(provider.key)
        if self.has_model and not (address or key):
            raise KeyRefused(f"The model {name} needs {provider.key}, or {provider.address}.")
        return {
            "name": name,
            "base_url": address,
            "api_key": key,
            "api": self._get("AGENT_API") or ("messages" if provider is ANTHROPIC else None),
            "dialect": self._get("AGENT_DIALECT"),
            "context": int(context),
            **self._timeout(),
        }

    def _provider(self, name: str) -> Provider:
        return provider_for(name, self._get(OPENAI.address), self._get("AGENT_API"))

    def _timeout(self) -> dict[str, int]:
        if not (timeout := self._get("AGENT_TIMEOUT")):
            return {}
        if not (timeout.isdecimal() and int(timeout)):
            raise ModelError("AGENT_TIMEOUT must be a number of seconds, such as 120.")
        return {"timeout": int(timeout)}

    def _headers(self, variable: str) -> dict[str, str]:
        try:
            return {**json.loads(self._get(variable) or "{}")}
        except (TypeError, ValueError):
            raise ModelError(f'{variable} must be JSON, such as {{"X-Title": "Shop"}}.') from None

    def _get(self, name: str) -> str | None:
        return self._environ.get(name, "").strip() or None
