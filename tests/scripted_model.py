"""A model server on loopback that says what a test tells it to. It proves plumbing, not accuracy.

    with ScriptedModel(call("products_list", q="shirt"), say("Here you are.")) as server:
        Agent(server.model(), toolbox)        # or give `server.env` to another process
        server.script(lambda seen: call("cart_add", variant=seen.result["variants"][0]["id"]))
        server.requests[0].tools, server.requests[0].size, server.bytes

A step is a reply, or a function from the request to a reply. `always` answers when the steps have
run out. It speaks Chat Completions and Responses. It refuses with a 400 what a provider would,
and a `with` block that saw a refusal, a broken step or too few steps fails at its end.
"""

import itertools
import json
import re
import select
import threading
import traceback
from collections import deque
from dataclasses import dataclass, field, replace

from agentcore import Model
from tests.loopback import Loopback
from tests.provider_rules import Refused, check_request


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple = ()
    """(name, arguments as text) pairs."""
    wait: float = 0
    """Seconds before the first chunk."""
    delay: float = 0
    """Seconds between chunks. Text comes a word a chunk."""
    usage: tuple | None = (100, 10)
    """Input and output tokens, or None to report none."""
    finish: str | None = None
    """Such as "length"."""
    stop_after: int | None = None
    """Chunks to send before the connection is dropped, or held open if `hangs`."""
    hangs: bool = False
    chunks: tuple | None = None
    """Raw chunks to send instead. Bytes go as they are."""
    forever: object = None
    """A chunk that follows the others again and again, until the client leaves."""
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)

    def but(self, **changes):
        return replace(self, **changes)


def say(text, **options):
    return Reply(text=text, **options)


def call(name, arguments=None, /, **named):
    """One call. Its arguments are keywords, a dict, or raw text."""
    text = arguments if isinstance(arguments, str) else json.dumps({**(arguments or {}), **named})
    return Reply(calls=((name, text),))


def together(*replies):
    """Several calls, and any words, in one reply."""
    return Reply("".join(r.text for r in replies), tuple(c for r in replies for c in r.calls))


def fail(status, message="Something went wrong.", *, code=None, headers=None, body=None):
    body = body or {"error": {"message": message, "type": "error", "code": code}}
    return Reply(status=status, body=body, headers=headers or {})


def cut(reply, after=2):
    """The start of a reply, and then a dropped connection."""
    return reply.but(stop_after=after)


def hang(reply=None, after=None):
    """Silence until the client leaves: from the start, or after the words of `reply`."""
    if reply is None:
        return Reply(stop_after=0, hangs=True)
    return reply.but(stop_after=1 + len(_words(reply.text)) if after is None else after, hangs=True)


def drop():
    """The connection is closed with no response at all."""
    return Reply(status=0)


def raw(*chunks):
    return Reply(chunks=chunks)


def endless(repeated, *first, delay=0):
    return Reply(chunks=first, forever=repeated, delay=delay)


@dataclass
class Seen:
    """One request. `messages` has the Chat Completions shape, whichever API was used."""

    path: str
    headers: dict
    body: dict
    size: int
    left: threading.Event = field(default_factory=threading.Event)
    """Set when the client hung up before the reply's end."""

    @property
    def api(self):
        return "responses" if self.path.endswith("/responses") else "chat"

    @property
    def functions(self):
        return [tool.get("function", tool) for tool in self.body.get("tools", ())]

    @property
    def tools(self):
        return [function["name"] for function in self.functions]

    @property
    def messages(self):
        if self.api == "chat":
            return self.body["messages"]
        messages = [{"role": "system", "content": self.body.get("instructions", "")}]
        for item in self.body["input"]:
            if item.get("type") == "function_call":
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                function = {"name": item["name"], "arguments": item["arguments"]}
                messages[-1].setdefault("tool_calls", []).append(
                    {"id": item["call_id"], "function": function}
                )
            elif item.get("type") == "function_call_output":
                messages.append(
                    {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
                )
            elif "role" in item:
                messages.append(dict(item))
        return messages

    @property
    def instructions(self):
        return self.messages[0]["content"]

    @property
    def user(self):
        """The latest user message, with any context that was added to it."""
        return [m["content"] for m in self.messages if m["role"] == "user"][-1]

    @property
    def results(self):
        """The results that end the request, decoded where they are JSON."""
        latest = itertools.takewhile(lambda m: m["role"] == "tool", reversed(self.messages))
        return [_decoded(message["content"]) for message in latest][::-1]

    @property
    def result(self):
        return self.results[-1]


class ScriptedModel(Loopback):
    """`provider` is whose rules apply: local, openai, claude, gemini, deepseek or ollama."""

    def __init__(self, *steps, always=None, provider="local", key=None, port=0):
        self.steps, self.always, self.provider, self.key = deque(steps), always, provider, key
        self.requests, self.problems = [], []
        self._ids = itertools.count(1)
        super().__init__(port)
        self.url = f"{self.origin}/v1"

    def __exit__(self, kind, *error):
        self.close()
        assert kind or not self.problems, "\n".join(self.problems)

    def script(self, *steps):
        self.steps.extend(steps)
        return self

    @property
    def env(self):
        key = self.key or "scripted"
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": key, "AGENT_MODEL": "scripted"}

    @property
    def bytes(self):
        return sum(seen.size for seen in self.requests)

    def model(self, name="scripted", **options):
        defaults = {"api_key": self.key or "scripted", "dialect": self.provider}
        return Model(name, base_url=self.url, **{**defaults, **options})

    def handle(self, http, content):
        if http.path not in ("/v1/chat/completions", "/v1/responses"):
            return http.answer(404, b"404 page not found", {"Content-Type": "text/plain"})
        seen = Seen(
            http.path,
            {k.lower(): v for k, v in http.headers.items()},
            json.loads(content),
            len(content),
        )
        self.requests.append(seen)
        reply = self._reply_to(seen)
        if not reply.status:
            raise ConnectionResetError
        if reply.body is not None:
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            return http.answer(reply.status, body, reply.headers)
        try:
            return self._stream(http, seen, reply)
        except ConnectionError:
            seen.left.set()
            raise

    def _reply_to(self, seen):
        if self.key and seen.headers.get("authorization") != f"Bearer {self.key}":
            return fail(401, "Incorrect API key provided.", code="invalid_api_key")
        try:
            check_request(seen, self.provider)
            step = self.steps.popleft() if self.steps else self.always
            if step is None:
                raise Refused(f"the script has no reply for request {len(self.requests)}")
            reply = step(seen) if callable(step) else step
        except Exception as error:
            self.problems.append(
                str(error) if isinstance(error, Refused) else traceback.format_exc()
            )
            return fail(400, self.problems[-1])
        return say(reply) if isinstance(reply, str) else reply

    def _stream(self, http, seen, reply):
        def pause(seconds):
            if seconds != 0 and select.select([http.connection], [], [], seconds)[0]:
                raise ConnectionResetError

        calls = [(f"call_{next(self._ids)}", *pair) for pair in reply.calls]
        make = _response_events if seen.api == "responses" else _chat_chunks
        chunks = make(reply, calls, self.provider) if reply.chunks is None else reply.chunks
        pause(reply.wait)
        http.start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        end = [b"data: [DONE]\n\n"] if seen.api == "chat" else []
        rest = end if reply.forever is None else itertools.repeat(reply.forever)
        for each in itertools.islice(itertools.chain(chunks, rest), reply.stop_after):
            data = each if isinstance(each, bytes) else f"data: {json.dumps(each)}\n\n".encode()
            http.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            pause(reply.delay)
        if reply.stop_after is None:
            http.wfile.write(b"0\r\n\r\n")
        else:
            http.close_connection = True
            pause(None if reply.hangs else 0)


def chunk(delta=None, finish=None):
    """A Chat Completions chunk, for `raw`."""
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish}
    return {
        "id": "c",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "scripted",
        "choices": [choice],
    }


def _chat_chunks(reply, calls, provider):
    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"content": word}) for word in _words(reply.text))
    for index, (call_id, name, arguments) in enumerate(calls):
        head = {
            "index": index,
            "id": call_id,
            "type": "function",
            "function": {"name": name, "arguments": ""},
        }
        if provider == "gemini" and not index:
            head["extra_content"] = {"google": {"thought_signature": f"signed-{call_id}"}}
        yield chunk({"tool_calls": [head]})
        for half in _halves(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    yield chunk(finish=reply.finish or ("tool_calls" if calls else "stop"))
    if reply.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        usage = dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
        yield {**chunk(), "choices": [], "usage": usage}


def _response_events(reply, calls, provider):
    yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
    yield from ({"type": "response.output_text.delta", "delta": w} for w in _words(reply.text))
    output = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        output.append({"type": "message", "role": "assistant", "content": content})
    for call_id, name, arguments in calls:
        item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name}
        place = {"output_index": len(output)}
        yield {"type": "response.output_item.added", **place, "item": {**item, "arguments": ""}}
        for half in _halves(arguments):
            yield {"type": "response.function_call_arguments.delta", **place, "delta": half}
        output.append({**item, "arguments": arguments})
        yield {"type": "response.output_item.done", **place, "item": output[-1]}
    usage = reply.usage and {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
    response = {"output": output, "usage": usage}
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish)
    if reason:
        response["incomplete_details"] = {"reason": reason}
    yield {"type": "response.incomplete" if reason else "response.completed", "response": response}


def _words(text):
    return re.findall(r"\s*\S+\s*", text)


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _decoded(text):
    try:
        return json.loads(text)
    except ValueError:
        return text
