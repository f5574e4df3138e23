"""The scripted model's server. It is real HTTP, so that another process can use it too."""

import contextlib
import itertools
import json
import select
import socket
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from agentcore.models.model import Model
from agentcore.testing import streams
from agentcore.testing.replies import Reply, fail, say
from agentcore.testing.requests import APIS, ModelRequest

Step = Reply | str | Callable[[ModelRequest], Reply | str]


class ScriptedModel:
    """Answers each request with its next step, and with `always` once the steps have run out.

    A step is a text, a `Reply`, or a function from the `ModelRequest` to either. It speaks Chat
    Completions, Responses and Messages on a free loopback port, from its making until `close`. A
    `with` block raises `AssertionError` at its end if a step raised, or a request found none.
    """

    def __init__(self, *steps: Step, always: Step | None = None) -> None:
        self.steps, self.always = deque(steps), always
        self.requests: list[ModelRequest] = []
        self.problems: list[str] = []
        self._call_ids = map("call_{}".format, itertools.count(1))
        self._connections: set[socket.socket] = set()
        self._server = _Server(("127.0.0.1", 0), partial(_Handler, self, self._connections))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
        # A problem reaches the program as a 400, so it is mostly the cause of what was raised.
        if self.problems:
            raise AssertionError("\n".join(self.problems))

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def script(self, *steps: Step) -> Self:
        """Add steps after those that are left."""
        self.steps.extend(steps)
        return self

    def model(self, name: str = "scripted", **options: Any) -> Model:
        """A client of this server, with any of `Model`'s options."""
        return Model(name, base_url=self.url, **{"api_key": "scripted", **options})

    @property
    def env(self) -> dict[str, str]:
        """The variables that point `Model.from_env` here, and at no real model behind it."""
        return {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": "scripted",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "scripted",
            "AGENT_MODEL": "scripted",
            "AGENT_FALLBACK_MODEL": "",
        }

    @property
    def bytes(self) -> int:
        """The size of all requests so far."""
        return sum(request.size for request in self.requests)

    def reply_to(self, request: ModelRequest) -> Reply:
        """Override this to check or answer every request."""
        step = self.steps.popleft() if self.steps else self.always
        if step is None:
            raise AssertionError(f"The script has no reply for request {len(self.requests)}.")
        reply = step(request) if callable(step) else step
        if not isinstance(reply, Reply | str):
            raise TypeError(f"A step must give a text or a Reply, and not {reply!r}.")
        return say(reply) if isinstance(reply, str) else reply

    def chunks(self, request: ModelRequest, reply: Reply) -> Iterable[Any]:
        """Override this to stream as some provider does."""
        stream = getattr(streams, request.api)
        return stream(reply, self._call_ids) if reply.chunks is None else reply.chunks


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, model: ScriptedModel, connections: set[socket.socket], *args: Any) -> None:
        self.model, self.connections = model, connections
        super().__init__(*args)

    def handle(self) -> None:
        self.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path not in APIS:
            return self._answer(fail(404, body=b"404 page not found"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = ModelRequest(self.path, headers, json.loads(content), len(content))
        self.model.requests.append(request)
        try:
            reply = self.model.reply_to(request)
        except Exception as error:
            self.model.problems.append(traceback.format_exc())
            reply = fail(400, str(error))
        if not reply.status:
            raise ConnectionResetError
        try:
            return self._stream(request, reply) if reply.body is None else self._answer(reply)
        except ConnectionError:
            request.left.set()
            raise

    def _answer(self, reply: Reply) -> None:
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", **reply.headers, "Content-Length": len(body)}
        self._start(reply.status, headers)
        self.wfile.write(body)

    def _stream(self, request: ModelRequest, reply: Reply) -> None:
        self._pause(reply.wait)
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        end = [b"data: [DONE]\n\n"] if request.api == "chat" else []
        chunks = itertools.chain(self.model.chunks(request, reply), end)
        for each in itertools.islice(chunks, reply.stop_after):
            data = each if isinstance(each, bytes) else f"data: {json.dumps(each)}\n\n".encode()
            if request.api == "messages" and isinstance(each, dict):
                data = f"event: {each['type']}\n".encode() + data
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self._pause(reply.delay)
        if reply.stop_after is None:
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True
            self._pause(None if reply.hangs else 0)

    def _start(self, status: int, headers: Mapping[str, object]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _pause(self, seconds: float | None) -> None:
        """A client has nothing more to send, so a socket that wakes has been closed."""
        if seconds != 0 and select.select([self.connection], [], [], seconds)[0]:
            raise ConnectionResetError
