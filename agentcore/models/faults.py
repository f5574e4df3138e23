"""Names the cause behind a provider's error. Providers disagree on statuses, so words count too."""

import re

from agentcore.errors import (
    ContentFiltered,
    EmptyReply,
    KeyRefused,
    ModelBusy,
    ModelError,
    NoToolSupport,
    OutOfCredit,
    UnknownModel,
    Unreachable,
)
from agentcore.jsontext import dumps
from agentcore.models.providers import OPENAI, Provider
from agentcore.models.wire import Reply
from agentcore.names import clip

_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|credit balance|billing_(not|hard|error)"
    r"|specified (workspace )?api usage limits"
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
    r"|model.{0,100}(not found|not exist|no longer|decommissioned|retired|been deprecated)"
    r"|model is required|deploymentnotfound"
)
_FILTER = re.compile(r"content_filter|content_policy|prohibited_content")
# Gemini passes on its own reasons, and Claude's is `refusal`.
_FILTER_REASON = re.compile(rf"{_FILTER.pattern}|safety|recitation|blocklist|spii|refusal")
# Providers quote part of a key that they refuse.
_PART_OF_A_KEY = re.compile(r"\S*\*{3}\S*|\b(sk-|gsk_|xai-|AIza)\S+")


def check(reply: Reply) -> None:
    """Raise the fault of a reply whose stream has ended, if it is no answer."""
    reason = reply.reason.lower()
    said = f" The provider said: {clip(reply.reason, 100)}" if reason else ""
    if not reply.finished:
        raise ModelBusy(f"The model's reply was cut off.{said}")
    if _FILTER_REASON.search(reason):
        raise ContentFiltered(f"The provider's content filter stopped the reply.{said}")
    if reply.calls:
        return
    if "malformed" in reason:
        raise EmptyReply(f"The model wrote a tool call that its provider could not read.{said}")
    if not "".join(reply.text).strip():
        if reply.cut:
            raise EmptyReply("The model reached its reply's length limit without an answer.")
        raise EmptyReply(f"The model's reply was empty.{said}")


def classify(status: int | None, body: object, provider: Provider = OPENAI) -> ModelError:
    """`status` is None for an error inside a stream."""
    words = dumps(body)[:4000].lower()
    said = f"The provider said{f' ({status})' if status else ''}: {_message(body)}"
    if status == 402 or _CREDIT.search(words):
        return OutOfCredit(f"The account is out of credit. {said}")
    if status == 401 or _KEY.search(words):
        return KeyRefused(f"The provider refused the key. Check {provider.key}. {said}")
    if status in (None, 400) and _FILTER.search(words):
        return ContentFiltered(f"The provider's content filter stopped the request. {said}")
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
        return KeyRefused(f"The key may not do this. Check {provider.key}. {said}")
    if status in (404, 405) or status < 400:
        return Unreachable(
            f"The address answered {status}, so it is not this model API. "
            f"Check {provider.address} (it usually ends in /v1) and AGENT_API. {said}"
        )
    return ModelError(f"The request was refused. {said}")


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return _message(inner)
    words = body if isinstance(body, str) else dumps(body)
    return clip(_PART_OF_A_KEY.sub("[key]", words[:1000]), 300)
