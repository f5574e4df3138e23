"""A real server on loopback, and a client for its chat socket."""

import json
import socket
import threading
import time
from urllib.parse import urlencode

import uvicorn
from websockets.sync.client import connect


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return value


class Server:
    def __init__(self, application):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        options = {"lifespan": "off", "log_config": None, "forwarded_allow_ips": "127.0.0.1"}
        self.uvicorn = uvicorn.Server(uvicorn.Config(application, **options))
        self.thread = threading.Thread(target=self.uvicorn.run, args=([listener],), daemon=True)
        self.thread.start()
        eventually(lambda: self.uvicorn.started)

    def wait_until_idle(self):
        eventually(lambda: not self.uvicorn.server_state.tasks)

    def drop_connections(self):
        for connection in list(self.uvicorn.server_state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)

    def stop(self):
        self.uvicorn.should_exit = True
        self.thread.join()


class Frames(list):
    @property
    def types(self):
        return [frame["type"] for frame in self]

    def all(self, kind):
        return [frame for frame in self if frame["type"] == kind]

    def one(self, kind):
        found = self.all(kind)
        assert len(found) == 1, f"{len(found)} frames of type {kind} in {self}"
        return found[0]

    @property
    def text(self):
        return "".join(frame["delta"] for frame in self.all("text"))


class Chat:
    def __init__(self, url, headers, *, ready=True, **query):
        address = f"{url.replace('http', 'ws', 1)}/ws/chat/?{urlencode(query)}"
        self._opening = connect(address, additional_headers=headers, proxy=None, max_size=None)
        self.socket = self._opening.__enter__()
        if ready:
            self.ready = self.receive()
            assert self.ready["type"] == "ready", self.ready
            self.id = self.ready["conversation"]

    def close(self, code=1000):
        self.socket.close(code)

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self):
        return json.loads(self.socket.recv(timeout=20))

    def until(self, kind="done"):
        frames = Frames([self.receive()])
        while frames[-1]["type"] != kind:
            frames.append(self.receive())
        return frames

    def ask(self, kind, **fields):
        self.send(kind, **fields)
        return self.until()

    def say(self, text, **fields):
        return self.ask("message", text=text, **fields)

    def call(self, tool, **arguments):
        return self.ask("call", tool=tool, arguments=arguments)

    def approve(self, approval):
        return self.ask("approve", id=approval["id"])
