"""A model at an address: its settings, its retries and its fallback."""

import asyncio
import codecs
import logging
import math
import os
import random
import re
from collections import deque
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

from agentcore.errors import (
    EmptyReply,
    KeyRefused,
    ModelBusy,
    ModelError,
    ModelSilent,
    NoModel,
    Unreachable,
)
from agentcore.events import Replied, Retrying, Text, Usage
from agentcore.history import AssistantMessage, Call
from agentcore.host import Host
from agentcore.jsontext import encode, json_or_text, size, tokens
from agentcore.models import chat, faults, messages, pictures, responses
from agentcore.models.dialects import DIALECTS, dialect_for
from agentcore.models.environment import DEFAULT_MODEL, Environment
from agentcore.models.providers import ANTHROPIC, Provider, provider_for
from agentcore.models.timeout import AdaptiveTimeout
from agentcore.models.wire import Prompt, Reply, Wire
from agentcore.tracing.trace import Span, Trace

log = logging.getLogger("agentcore")

LONGEST_WAIT = 10.0
RETRY_SECONDS = 45
"""No retry starts later than this after the first attempt: someone is waiting."""
LAST_CHUNK_SECONDS = 3
"""How long the count of tokens may lag behind a whole reply."""
# For each token that a reply may have: twice what prose takes, and a wordy chunk to itself.
_CHARACTERS_A_TOKEN, _WIRE_BYTES_A_TOKEN = 8, 1_500

_WIRES: dict[str, Wire] = {"chat": chat, "responses": responses, "messages": messages}
_IDENTITY = ("name", "base_url", "api_key", "headers")
# OpenTelemetry's names. Any other server goes by the protocol that it speaks, which is OpenAI's.
_PROVIDERS = {"claude": "anthropic", "gemini": "gcp.gemini", "deepseek": "deepseek"}


class Model:
    """Share one between conversations: it holds the connections, and nothing that was said.

    Args:
        name: The provider's name for the model.
        base_url: The server. The default, OpenAI or for Claude Anthropic, needs a key.
        api: `chat`, `responses` or `messages`. With a `base_url` the default is `chat`.
        dialect: A key of `DIALECTS`. The default follows the address and the name.
        fallback: Takes over a request that this model fails.
        context: The server's context in tokens, if it is small.
        timeout: Seconds with nothing new from the model after which a request has failed.
        retries: Further attempts after a rate limit, a server error, or a cut or empty reply.
        options: More fields for each request's body, such as `temperature`.
        headers: More headers for each request, such as a gateway's own key.
    """

    def __init__(
        self,
        name: str = DEFAULT_MODEL,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        api: str | None = None,
        dialect: str | None = None,
        fallback: "Model | None" = None,
        max_output_tokens: int = 4096,
        context: int | None = None,
        timeout: float = 60,
        retries: int = 2,
        options: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        provider = provider_for(name, base_url, api)
        if not base_url and not api_key:
            raise NoModel(f"No model is configured. Set {provider.key}, or {provider.address}.")
        if api_key and not _fits_a_header(api_key):
            raise KeyRefused(f"The key holds a character that no key has. Check {provider.key}.")
        self.name, self.base_url = name, base_url or provider.url
        host = _host_of(self.base_url, provider)
        usual = "responses" if host.endswith("api.openai.com") else "chat"
        if provider is ANTHROPIC:
            usual, dialect = "messages", dialect or "claude"
        self.api = _choice("AGENT_API", api or usual, _WIRES)
        self.dialect = DIALECTS[
            _choice("AGENT_DIALECT", dialect or dialect_for(self.base_url, name), DIALECTS)
        ]
        self.context = context or self.dialect.context
        self.max_output_tokens = min(
            max_output_tokens, (self.context or 4 * max_output_tokens) // 4
        )
        self.fallback, self.retries, self.options = fallback, retries, dict(options or {})
        address = urlsplit(self.base_url)
        self._facts = {
            "provider": _PROVIDERS.get(self.dialect.name, "openai"),
            "host": host,
            "port": address.port or (443 if address.scheme == "https" else 80),
            "max_tokens": self.max_output_tokens,
        }
        # Here, because the SDK takes half a second to import.
        from agentcore.models.connection import Connection

        most_bytes = 2**20 + self.max_output_tokens * _WIRE_BYTES_A_TOKEN
        self._connection = Connection(
            provider, self.base_url, api_key, _checked(headers or {}), most_bytes
        )
        self._timeout = AdaptiveTimeout(timeout)
        self._refused_pictures = deque[int](maxlen=1000)

    def __repr__(self) -> str:
        return f"<Model {self.name} at {self._facts['host']} ({self.api}, {self.dialect.name})>"

    @staticmethod
    def configured(environ: Mapping[str, str] = os.environ) -> bool:
        """Whether a key or an address is set. A wrong one counts: it fails by its own name."""
        return Environment(environ).has_model

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ, **options: Any) -> "Model":
        """The model that the environment names. Raises `NoModel` unless `configured`."""
        variables = Environment(environ)
        settings = variables.first() | options
        if variables.has_model and (second := variables.fallback()):
            # What says who and where the first model is stays with the first.
            shared = {name: value for name, value in options.items() if name not in _IDENTITY}
            settings = {"fallback": cls(**second | shared), **settings}
        return cls(**settings)

    async def stream(
        self,
        prompt: Prompt,
        host: Host | None = None,
        deadline: float = math.inf,
        trace: Trace | None = None,
    ) -> AsyncGenerator[Text | Retrying | Replied]:
        """One reply, ending in `Replied`. Asking again is safe: no call runs before that event.

        Raises `ModelError`, or `TimeoutError` at `deadline`, which is on the loop's clock.
        """
        host, trace, now = host or Host(), trace or Trace(), asyncio.get_running_loop().time
        timeout, last_start = self._timeout.for_first_words(), now() + RETRY_SECONDS
        was_silent = timeout < self._timeout.seconds
        for attempt in range(self.retries + 1):
            if now() >= deadline:
                raise TimeoutError
            reply = Reply()
            try:
                attempting = self._with_or_without_pictures(
                    prompt, reply, host, timeout, deadline, trace
                )
                async with aclosing(attempting) as events:
                    async for event in events:
                        yield event
                return
            except ModelError as error:
                failure = error
            if now() >= deadline - 0.01:
                raise TimeoutError
            wait = getattr(failure, "retry_after", None)
            wait = 0.25 * 2**attempt * random.uniform(0.75, 1.25) if wait is None else wait
            is_passing = isinstance(failure, ModelBusy | Unreachable | EmptyReply) and not reply.cut
            if (
                not is_passing
                or attempt == self.retries
                or wait > min(LONGEST_WAIT, min(deadline, last_start) - now())
                or (was_silent and isinstance(failure, ModelSilent))
            ):
                break
            yield Retrying(str(failure))
            await asyncio.sleep(wait)
        if isinstance(failure, ModelSilent) and not was_silent:
            self._timeout.ran_out()
        if not self.fallback:
            raise failure
        log.warning("%s takes over from %s. %s", self.fallback.name, self.name, failure)
        yield Retrying(str(failure))
        async with aclosing(self.fallback.stream(prompt, host, deadline, trace)) as others:
            async for other in others:
                yield other

    async def reply(self, prompt: Prompt) -> Replied:
        """`stream`, for a caller that wants only its end."""
        return [event async for event in self.stream(prompt) if isinstance(event, Replied)][-1]

    async def _with_or_without_pictures(
        self,
        prompt: Prompt,
        reply: Reply,
        host: Host,
        timeout: float,
        deadline: float,
        trace: Trace,
    ) -> AsyncGenerator[Text | Replied]:
        """No API says whether a model can see, so one that refuses is asked again without."""
        while True:
            sent = await pictures.loaded(prompt, host, self._refused_pictures)
            try:
                attempting = self._attempt(sent, reply, host, timeout, deadline, trace)
                async with aclosing(attempting) as events:
                    async for event in events:
                        yield event
                return
            except ModelError as failure:
                urls = list(pictures.urls(sent))
                if not (urls and reply == Reply() and pictures.may_have_caused(failure)):
                    raise
                self._refused_pictures.extend(map(hash, urls))

    async def _attempt(
        self,
        prompt: Prompt,
        reply: Reply,
        host: Host,
        timeout: float,
        deadline: float,
        trace: Trace,
    ) -> AsyncGenerator[Text | Replied]:
        reply.request = _WIRES[self.api].body(
            prompt, self.name, self.dialect, self.max_output_tokens
        )
        content = encode(reply.request | self.options)
        estimate = pictures.input_tokens(prompt, len(content))
        if self.context and estimate > self.context:
            log.warning(
                "This request may be over %s tokens. Raise AGENT_CONTEXT, and the server's own.",
                self.context,
            )
        await host.before_request(estimate)
        is_billed = True
        try:
            with trace.timing("request", self.name, **self._facts, bytes=len(content)) as span:
                reading = self._read_into(reply, content, timeout, deadline)
                async with aclosing(reading) as texts:
                    async for text in texts:
                        if "first_chunk" not in span.facts:
                            span.facts["first_chunk"] = round(trace.now() - span.start, 4)
                        if text:
                            yield Text(text)
                faults.check(reply)
        except ModelError:
            is_billed = reply != Reply()
            raise
        finally:
            written = tokens(size([*reply.text, reply.calls, reply.echo]) - 3 * len(reply.text))
            # Encrypted reasoning can be any size, and is not what the provider counts.
            written = max(min(written, self.max_output_tokens), tokens(reply.length))
            guess = Usage(estimate, written, estimated=True) if is_billed else Usage()
            usage = reply.usage or guess
            trace.count(span, usage)
            _keep(reply, span)
            await host.after_request(usage)
        if reply.cut and reply.calls:
            reply.calls[-1]["cut"] = True
        message = AssistantMessage(role="assistant", text="".join(reply.text), model=self.name)
        if reply.calls:
            message["calls"] = reply.calls
        if reply.echo:
            message["echo"] = reply.echo
        yield Replied(message, usage, len(content), span.seconds, reply.cut)

    async def _read_into(
        self, reply: Reply, content: bytes, timeout: float, deadline: float
    ) -> AsyncGenerator[str]:
        """Each chunk's text, up to the length limit, which not every server holds itself to."""
        wire, slots, now = _WIRES[self.api], dict[Any, Call](), asyncio.get_running_loop().time
        most, due = self.max_output_tokens * _CHARACTERS_A_TOKEN, now() + timeout
        stream = self._connection.stream(wire.PATH, content, lambda: min(deadline, due))
        # A gateway may cut an emoji in two, and half of one cannot be stored.
        halves = codecs.getincrementaldecoder("utf-16-le")("replace")
        try:
            async with aclosing(stream) as chunks:
                async for chunk in chunks:
                    before = reply.length, reply.is_thinking, reply.finished
                    units = _read(wire, chunk, reply, slots).encode("utf-16-le", "surrogatepass")
                    if text := halves.decode(units)[: most + 1 - before[0]]:
                        reply.text.append(text)
                        reply.length += len(text)
                    yield text
                    if reply.length > most:
                        # A model that has run away is in no state to be acted on.
                        reply.finished, reply.cut, reply.calls, reply.echo = True, True, [], {}
                        return
                    # A keep-alive shows that a gateway is there, and nothing about the model.
                    if (reply.length, reply.is_thinking, reply.finished) != before:
                        self._timeout.restore()
                        allowed = self._timeout.seconds * (2 if reply.is_thinking else 1)
                        due = now() + (LAST_CHUNK_SECONDS if reply.finished else allowed)
        except ModelSilent:
            if not reply.finished:
                raise


def _keep(reply: Reply, span: Span) -> None:
    if reply.finished:
        span.facts["finish"] = "length" if reply.cut else "tool_call" if reply.calls else "stop"
    span.content["text"] = "".join(reply.text)
    span.content["calls"] = [
        {"id": call["id"], "name": call["name"], "arguments": json_or_text(call["arguments"])}
        for call in reply.calls
    ]


def _read(wire: Wire, chunk: Any, reply: Reply, slots: dict[Any, Call]) -> str:
    try:
        return wire.read(chunk, reply, slots)
    except (AttributeError, LookupError, TypeError):
        raise ModelBusy("The model's reply was not in the format that was asked for.") from None


def _fits_a_header(text: object) -> bool:
    return isinstance(text, str) and text.isascii() and text.isprintable()


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and _fits_a_header(value)):
            raise ModelError(f"The header {name!r} is not one line of ASCII. Check AGENT_HEADERS.")
    return {name: value.strip() for name, value in headers.items()}


def _host_of(base_url: str, provider: Provider) -> str:
    try:
        address = urlsplit(base_url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address.hostname
    except ValueError:
        pass
    raise Unreachable(f"{provider.address} must be an address such as http://127.0.0.1:11434/v1.")


def _choice(setting: str, given: str, options: Mapping[str, object]) -> str:
    if given.lower() not in options:
        raise ModelError(f"{setting} is {given!r}. Use one of: {', '.join(options)}.")
    return given.lower()
