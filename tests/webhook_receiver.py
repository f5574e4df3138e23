"""A warehouse's server, on loopback."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import standardwebhooks


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    def verified(self, secret):
        return standardwebhooks.Webhook(secret).verify(self.body, self.headers)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(Received(self.path, dict(self.headers), body))
        self.server.answering.wait(60)
        status, headers, text = self.server.reply
        self.send_response(status)
        for name, value in {"Content-Length": len(text), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received = []
        #: Clear it, and requests hang.
        self.answering = threading.Event()
        self.answering.set()
        self.answer(200)

    def answer(self, status, text=b"", **headers):
        self.reply = status, {name.replace("_", "-"): x for name, x in headers.items()}, text

    def handle_error(self, *_):
        """The shop may hang up, or be killed."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()
