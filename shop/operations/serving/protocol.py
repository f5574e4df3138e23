"""Uvicorn's HTTP protocol, with a limit on a request's head, which it would buffer without end."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_BYTES = 64 * 1024


class Protocol(HttpToolsProtocol):
    #: Bytes since the parser last finished a head or passed on part of a body.
    _held = 0

    def data_received(self, data: bytes) -> None:
        if len(data) > (room := HEAD_BYTES - self._held):
            self._take(data[:room])
            if self._held >= HEAD_BYTES:
                self.send_400_response("The address and headers may take at most 64 KB.")
            elif not self.transport.is_closing() and self.transport.get_protocol() is self:
                self.data_received(data[room:])
        else:
            self._take(data)

    def _take(self, data: bytes) -> None:
        self._held += len(data)
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._held = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)
