"""The processes of a run. None inherits a real shop's settings, keys, proxies or telemetry."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from shop.project.evaluation.throwaway import KEPT

ROOT = Path(__file__).resolve().parents[2]
MANAGE = str(ROOT / "manage.py")
WARM_UP, AT_A_TIME = 3, 3


class Unavailable(Exception):
    """Something that a section needs is not on this machine."""


@dataclass(frozen=True)
class Cost:
    """Milliseconds, and SQL statements apart from those of transactions."""

    cpu: float
    wall: float
    queries: float


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Server:
    host: str
    process: psutil.Process

    def cpu(self) -> float:
        """Seconds so far, with those of its workers."""
        family = self.process, *self.process.children(recursive=True)
        return sum(each.cpu_times().user + each.cpu_times().system for each in family)


class Worker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def ask(self, function: str, *arguments: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps([function, *arguments]), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise RuntimeError(f"A driver failed in {function}{arguments}. Its error is above.")
        return json.loads(answer)


def side_by_side(rounds: int, *sides: tuple[Worker, str]) -> list[Cost]:
    """The median cost of each side. They take turns, so a busy moment weighs on all alike."""
    samples: list[list[dict[str, float]]] = [[] for _ in sides]
    for worker, name in sides:
        worker.ask("time", name, min(rounds, WARM_UP))
    for _ in range(rounds):
        for taken, (worker, name) in zip(samples, sides, strict=True):
            taken += worker.ask("time", name, min(rounds, AT_A_TIME))
    return [
        Cost(**{key: median(sample[key] for sample in taken) for key in taken[0]})
        for taken in samples
    ]


@dataclass(frozen=True)
class Place:
    """An empty folder, and the variables of whatever runs in it."""

    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    python: str = sys.executable

    def but(self, **variables: str) -> "Place":
        return Place(self.folder, {**self.variables, **variables}, self.python)

    @contextmanager
    def worker(self, driver: str) -> Iterator[Worker]:
        arguments = "-m", "benchmarks.speed.worker", f"benchmarks.speed.{driver}"
        with self.running(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield Worker(process)

    def command(self, *arguments: str) -> Usage:
        """Run one of the shop's commands to its end."""
        metered = "-m", "benchmarks.speed.meter", MANAGE, *arguments
        with self.running(*metered, stdout=subprocess.PIPE) as process:
            figures, _ = process.communicate()
        if process.returncode:
            raise RuntimeError(f"`manage.py {' '.join(arguments)}` failed.")
        seconds, max_rss = figures.split()
        return Usage(float(seconds), megabytes(int(max_rss)))

    @contextmanager
    def server(self, command: str = "serve") -> Iterator[str]:
        """The shop's own server. Gives its host and port, once it has answered."""
        with self.listening(MANAGE, command) as server:
            yield server.host

    @contextmanager
    def listening(self, *arguments: str) -> Iterator[Server]:
        """Any server that answers at /healthz. It is told its port in PORT, and in `{port}`."""
        port = free_port()
        told = (each.replace("{port}", str(port)) for each in arguments)
        with self.but(PORT=str(port)).running(*told) as process:
            while not _answers(port):
                if process.poll() is not None:
                    raise RuntimeError(f"`{' '.join(arguments)}` did not start.")
                time.sleep(0.02)
            yield Server(f"127.0.0.1:{port}", psutil.Process(process.pid))

    @contextmanager
    def running(self, *arguments: str, **streams: Any) -> Iterator[subprocess.Popen[str]]:
        kept = {k: v for k, v in os.environ.items() if k in KEPT and not k.endswith("_PROXY")}
        variables = {"PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "1", **kept, **self.variables}
        streams.setdefault("stdout", subprocess.DEVNULL)
        with subprocess.Popen(
            [self.python, *arguments], cwd=self.folder, env=variables, text=True, **streams
        ) as process:
            try:
                yield process
            finally:
                process.terminate()


@contextmanager
def place(python: str = sys.executable, **variables: str) -> Iterator[Place]:
    with TemporaryDirectory(prefix="shopclerk-bench-") as folder:
        yield Place(Path(folder), variables, python)


@contextmanager
def new_shop(**variables: str) -> Iterator[Place]:
    """A shop with the settings that it ships with, whose data folder is inside the place."""
    settings = {"DJANGO_SETTINGS_MODULE": "shop.project.settings", "EMAIL_URL": "dummymail://"}
    with place(**settings | variables) as made:
        yield made


def megabytes(max_rss: int) -> float:
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _answers(port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port), 120) as line:
        line.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        return b" 200 " in line.recv(100)
    return False
