"""A real server on loopback, and a client for its chat socket. The tests use them too."""

import json
import socket
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlencode

import uvicorn
from websockets.sync.client import connect

T = TypeVar("T")
Frame = dict[str, Any]


def eventually(condition: Callable[[], T], seconds: float = 10) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return value


class Server:
    def __init__(self, application: Any) -> None:
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.uvicorn = uvicorn.Server(
            uvicorn.Config(
                application, lifespan="off", log_config=None, forwarded_allow_ips="127.0.0.1"
            )
        )
        self.thread = threading.Thread(target=self.uvicorn.run, args=([listener],), daemon=True)
        self.thread.start()
        eventually(lambda: self.uvicorn.started)

    def wait_until_idle(self) -> None:
        eventually(lambda: not self.uvicorn.server_state.tasks)

    def stop(self) -> None:
        self.uvicorn.should_exit = True
        self.thread.join()


class Frames(list[Frame]):
    @property
    def types(self) -> list[str]:
        return [frame["type"] for frame in self]

    def all(self, kind: str) -> list[Frame]:
        return [frame for frame in self if frame["type"] == kind]

    def one(self, kind: str) -> Frame:
        found = self.all(kind)
        assert len(found) == 1, f"{len(found)} frames of type {kind} in {self}"
        return found[0]

    @property
    def text(self) -> str:
        return "".join(frame["delta"] for frame in self.all("text"))


class Chat:
    def __init__(
        self, url: str, headers: Mapping[str, str], *, ready: bool = True, **query: object
    ) -> None:
        address = f"{url.replace('http', 'ws', 1)}/ws/chat/?{urlencode(query)}"
        self._opening = connect(address, additional_headers=headers, proxy=None, max_size=None)
        self.socket = self._opening.__enter__()
        if ready:
            self.ready = self.receive()
            assert self.ready["type"] == "ready", self.ready
            self.id = self.ready["conversation"]

    def close(self, code: int = 1000) -> None:
        self.socket.close(code)

    def send(self, kind: str, **fields: Any) -> None:
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self) -> Frame:
        return dict(json.loads(self.socket.recv(timeout=20)))

    def until(self, kind: str = "done") -> Frames:
        frames = Frames([self.receive()])
        while frames[-1]["type"] != kind:
            frames.append(self.receive())
        return frames

    def ask(self, kind: str, **fields: Any) -> Frames:
        self.send(kind, **fields)
        return self.until()

    def say(self, text: str, **fields: Any) -> Frames:
        return self.ask("message", text=text, **fields)

    def call(self, tool: str, **arguments: Any) -> Frames:
        return self.ask("call", tool=tool, arguments=arguments)

    def approve(self, approval: Frame) -> Frames:
        return self.ask("approve", id=approval["id"])
