"""The scripted model, made to refuse what a provider would, and to misbehave as some do."""

import itertools
from dataclasses import dataclass

from agentcore import testing
from agentcore.testing import Reply, call, cut, fail, hang, say, together
from agentcore.testing.streams import chunk
from tests.provider_rules import check_request

__all__ = ["call", "chunk", "cut", "fail", "hang", "say", "together"]


class ScriptedModel(testing.ScriptedModel):
    """`provider` is whose rules apply: local, openai, claude, gemini, deepseek or ollama."""

    def __init__(self, *steps, always=None, provider="local", key=None):
        self.provider, self.key = provider, key
        super().__init__(*steps, always=always)

    def model(self, name="scripted", **options):
        defaults = {"api_key": self.key or "scripted", "dialect": self.provider}
        return super().model(name, **defaults | options)

    def reply_to(self, request):
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return fail(401, "Incorrect API key provided.", code="invalid_api_key")
        check_request(request, self.provider)
        return super().reply_to(request)

    def chunks(self, request, reply):
        chunks = super().chunks(request, reply)
        return map(_signed, chunks) if self.provider == "gemini" and reply.calls else chunks


def _signed(each):
    for choice in each["choices"]:
        for head in choice["delta"].get("tool_calls", ()):
            if "id" in head and not head["index"]:
                head["extra_content"] = {"google": {"thought_signature": f"signed-{head['id']}"}}
    return each


def drop():
    return Reply(status=0)


def raw(*chunks):
    return Reply(chunks=chunks)


def endless(repeated, *first, delay=0):
    return Reply(chunks=_Endless(first, repeated), delay=delay)


@dataclass
class _Endless:
    first: tuple
    repeated: object

    def __iter__(self):
        return itertools.chain(self.first, itertools.repeat(self.repeated))
