"""Real programs on loopback, which a test can stop, kill and start again."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.migrated import migrated

#: Only a test that fails waits this long, so it can allow for a very busy machine.
PATIENCE = 120
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "PYTHONDONTWRITEBYTECODE")
_reserved = []


def eventually(condition, what=""):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"It never happened: {what or condition}"
        time.sleep(0.05)
    return value


def free_port():
    """The system chooses it. It stays bound, so that it is not given away while its server is down.

    A server can still listen there, as both sides set SO_REUSEADDR.
    """
    _reserved.append(holder := socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def program(name):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = shutil.which(name, path=os.pathsep.join([*debian, os.environ["PATH"], "/usr/sbin"]))
    return path or pytest.skip(f"{name} is not installed.")


class Process:
    """It has started once it has printed `ready`."""

    def __init__(self, command, log, ready, **options):
        self.command, self.log, self.ready, self.options = command, log, ready, options
        self.popen = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *error):
        self.kill()

    @property
    def is_running(self):
        return self.popen is not None and self.popen.poll() is None

    @property
    def output(self):
        return self.log.read_text() if self.log.exists() else ""

    @property
    def records(self):
        lines = self.output.rpartition("\n")[0].splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def launch(self):
        if not self.is_running:
            self._starts = self.output.count(self.ready)
            with self.log.open("a") as log:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                self.popen = subprocess.Popen(
                    self.command, start_new_session=True, **streams, **self.options
                )

    def start(self):
        def is_ready():
            assert self.is_running, self.output[-4000:]
            return self.output.count(self.ready) > self._starts

        self.launch()
        eventually(is_ready, f"the start of {self.command}")
        return self

    def tell(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(PATIENCE)

    def kill(self):
        if self.is_running:
            self.tell(signal.SIGKILL)
            self.popen.wait()


class Shopclerk:
    """The command, run in a folder with no variables but those given."""

    def __init__(self, folder, command=(sys.executable, ROOT / "manage.py"), **env):
        folder.mkdir(exist_ok=True)
        self.folder, self.command = folder, command
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env |= {"AGENT_EMBEDDINGS": "off", "PYTHONUNBUFFERED": "1", "PORT": str(free_port())}
        self.env |= env

    def migrated(self):
        """For a test that is not about a first start."""
        migrated(self.folder / "shop-data")
        return self

    def run(self, *arguments, **env):
        return subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )

    def do(self, *arguments, **env):
        done = self.run(*arguments, **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refusal(self, *arguments, **env):
        done = self.run(*arguments, **env)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stderr

    def process(self, *arguments, ready, **env):
        log = self.folder / f"{arguments[0]}{env.get('PORT', '')}.log"
        command = [*self.command, *arguments]
        return Process(command, log, ready, cwd=self.folder, env=self.env | env)

    def server(self, *arguments, **env):
        port = free_port()
        server = self.process(*arguments, ready="Serving", PORT=str(port), **env)
        server.url = f"http://127.0.0.1:{port}"
        return server
