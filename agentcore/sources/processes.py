"""Runs a program to its end, or to a limit."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast


@dataclass(frozen=True, slots=True)
class Ran:
    code: int | None
    out: bytes
    errors: bytes
    stopped: str
    """The limit that ended it, in words, or an empty string."""


async def run(
    words: Sequence[str],
    stdin: bytes,
    *,
    folder: Path,
    env: Mapping[str, str],
    seconds: float,
    limit: int,
) -> Ran:
    """`limit` is in bytes of output. Raises `OSError` if the program cannot be started."""
    output = _Output(limit)
    # In a session of its own, so that stopping it stops its children too.
    starting = asyncio.create_task(
        asyncio.get_running_loop().subprocess_exec(
            lambda: output, *words, cwd=folder, env=env, start_new_session=True
        )
    )
    stopped = f"It passed its limit of {seconds:g} seconds."
    try:
        # Cancelled while it starts, asyncio would kill the program and leave its children.
        process, _ = await asyncio.shield(starting)
        pipe = cast(asyncio.WriteTransport, process.get_pipe_transport(0))
        if not pipe.is_closing():
            pipe.write(stdin)
            pipe.close()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(output.ended.wait(), seconds)
            stopped = f"It passed its limit of {limit:,} bytes of output." if output.is_full else ""
    finally:
        process, _ = await starting
        if stopped:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
            await output.exited.wait()
        process.close()
    return Ran(
        process.get_returncode(), bytes(output.streams[0]), bytes(output.streams[1]), stopped
    )


class _Output(asyncio.SubprocessProtocol):
    def __init__(self, limit: int) -> None:
        self.limit, self.streams = limit, (bytearray(), bytearray())
        self.ended, self.exited = asyncio.Event(), asyncio.Event()

    @property
    def is_full(self) -> bool:
        return sum(map(len, self.streams)) > self.limit

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if not self.is_full:
            self.streams[fd - 1].extend(data)
        if self.is_full:
            self.ended.set()

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set()
