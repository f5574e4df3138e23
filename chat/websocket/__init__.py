"""The socket: who may connect, and how their frames are read and queued."""
