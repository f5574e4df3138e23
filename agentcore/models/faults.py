"""Names the cause behind a provider's error. Providers disagree on statuses, so words count too."""

import re

from agentcore.errors import (
    KeyRefused,
    ModelBusy,
    ModelError,
    NoToolSupport,
    OutOfCredit,
    UnknownModel,
    Unreachable,
)
from agentcore.jsontext import dumps
from agentcore.names import clip

_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_(not|hard)"
)
_KEY = re.compile(
    r"(invalid|incorrect|missing|valid|expired)[_ ](x-)?api[_ -]key"
    r"|api[_ ]key[_ ](not valid|invalid|expired)"
)
_TOOLS = re.compile(
    r"not support (tool|function)|(tool|function)[a-z ]{0,30} (not |un)supported|support tool use"
    r"|enable-auto-tool-choice|requires --jinja"
)
_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such|not a valid|access to) model|model: "
    r"|model.{0,100}(not found|not exist)|model is required"
)


def classify(status: int | None, body: object) -> ModelError:
    """`status` is None for an error inside a stream."""
    words = dumps(body)[:4000].lower()
    said = f"The provider said{f' ({status})' if status else ''}: {_message(body)}"
    if status == 402 or _CREDIT.search(words):
        return OutOfCredit(f"The account is out of credit. {said}")
    if status == 401 or _KEY.search(words):
        # Not `said`: providers quote part of the key.
        return KeyRefused("The provider refused the key. Check OPENAI_API_KEY.")
    if _TOOLS.search(words):
        return NoToolSupport(
            "This model cannot call tools here. Choose another AGENT_MODEL, start its server with "
            f"tool calls on, or try AGENT_API=responses. {said}"
        )
    if status is None or status in (408, 409, 429) or status >= 500:
        return ModelBusy(f"The provider is busy or failing. {said}")
    if _MODEL.search(words):
        return UnknownModel(f"The provider has no such model. Check AGENT_MODEL. {said}")
    if status == 403:
        return KeyRefused(f"The key may not do this. Check OPENAI_API_KEY. {said}")
    if status in (404, 405) or status < 400:
        return Unreachable(
            f"The address answered {status}, so it is not this model API. "
            "Check OPENAI_BASE_URL (it usually ends in /v1) and AGENT_API."
        )
    return ModelError(f"The request was refused. {said}")


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return _message(inner)
    return clip(body if isinstance(body, str) else dumps(body), 300)
