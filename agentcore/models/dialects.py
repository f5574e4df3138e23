"""Where providers that speak OpenAI's protocol differ."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from agentcore.jsontext import size
from agentcore.schemas.folding import MODEL_BYTES, for_model
from agentcore.schemas.lowering import Subset, lower, strictly
from agentcore.tool import Tool

MAX_TOOLS = 128
MAX_TOOL_BYTES = 30_000

_RANGES = frozenset({"minimum", "maximum", "minItems", "maxItems"})
_FINE_RANGES = frozenset({"exclusiveMinimum", "exclusiveMaximum", "multipleOf"})
_STRICT_FORMATS = (
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
)


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    subset: Subset
    strict: bool = False
    output_limit: str = "max_tokens"
    """The name of the Chat Completions field that caps a reply."""
    context: int | None = None
    """Tokens past which the server drops the start of a request, with no error."""
    wants_reasoning: bool = False
    """Every assistant message must carry `reasoning_content`, even an empty one."""
    wants_signatures: bool = False
    """Every reply with calls must carry a thought signature."""
    _functions: WeakKeyDictionary[Tool, dict[str, Any]] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False
    )

    def function(self, tool: Tool) -> dict[str, Any]:
        """The tool as this provider is sent it."""
        if tool not in self._functions:
            function, limit = self._lowered(tool, tool.parameters), MODEL_BYTES
            while size(function) > MAX_TOOL_BYTES and limit > 100:
                limit //= 2
                function = self._lowered(tool, for_model(tool.schema, limit))
            self._functions[tool] = function
        return self._functions[tool]

    def _lowered(self, tool: Tool, parameters: dict[str, Any]) -> dict[str, Any]:
        function: dict[str, Any] = {"name": tool.name, "description": tool.description}
        lowered = lower(parameters, self.subset)
        if self.strict and (strict := strictly(lowered)):
            return {**function, "parameters": strict, "strict": True}
        return {**function, "parameters": lowered} if lowered else function


_OPENAI = Dialect("openai", Subset(), output_limit="max_completion_tokens")
_LOCAL = Dialect(
    "local",
    Subset(
        _RANGES | {"minLength", "maxLength", "default", "additionalProperties"}, largest_count=256
    ),
)
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        _OPENAI,
        replace(
            _OPENAI,
            name="openai-strict",
            subset=Subset(
                _RANGES | _FINE_RANGES | {"additionalProperties"}, frozenset(_STRICT_FORMATS)
            ),
            strict=True,
        ),
        Dialect("claude", Subset()),
        Dialect(
            "gemini",
            Subset(_RANGES | {"nullable"}, frozenset({"date-time"}), simple_types=True),
            wants_signatures=True,
        ),
        replace(_LOCAL, name="deepseek", wants_reasoning=True),
        _LOCAL,
        replace(_LOCAL, name="ollama", context=4096),
    )
}
_HOSTS = {
    "openai.com": "openai",
    "anthropic.com": "claude",
    "googleapis.com": "gemini",
    "deepseek.com": "deepseek",
    # Kimi, too, refuses a call that comes without `reasoning_content`.
    "moonshot.ai": "deepseek",
    "moonshot.cn": "deepseek",
}
# Azure serves other makers' models too, so there the model's name goes first.
_AZURE = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
_OLLAMA_PORT = 11434


def dialect_for(base_url: str, model: str) -> str:
    """By the address, then by the model's name. `local` is what the most servers accept."""
    address = urlsplit(base_url)
    if address.port == _OLLAMA_PORT:
        return "ollama"
    own = f".{address.hostname}"
    by_host = (name for host, name in _HOSTS.items() if own.endswith(f".{host}"))
    by_model = (name for name in ("claude", "gemini", "deepseek") if name in model.lower())
    return next(by_host, None) or next(by_model, "openai" if own.endswith(_AZURE) else "local")
