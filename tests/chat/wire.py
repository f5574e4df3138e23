"""The benchmarks' server and chat client, with what only a test does to them."""

from benchmarks import chat_socket
from benchmarks.chat_socket import Chat, eventually

__all__ = ["Chat", "Server", "eventually"]


class Server(chat_socket.Server):
    def drop_connections(self):
        for connection in list(self.uvicorn.server_state.connections):
            connection.loop.call_soon_threadsafe(connection.transport.abort)
