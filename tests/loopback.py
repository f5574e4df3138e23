"""A real HTTP/1.1 server on a free loopback port, with a thread for each connection."""

import contextlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def serve(self):
        self.server.owner.handle(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))

    def handle(self):
        self.server.owner.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()
        self.server.owner.connections.discard(self.connection)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def answer(self, status, body, headers):
        self.start(
            status, {"Content-Type": "application/json", **headers, "Content-Length": len(body)}
        )
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


class Loopback:
    """Serves from its making until `close`, or the end of a `with`. Subclasses define `handle`."""

    def __init__(self, port=0):
        self.connections = set()
        self._server = Server(("127.0.0.1", port), Handler)
        self._server.owner = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
