"""Another project, in a process and perhaps an environment of its own, under uvicorn."""

import contextlib
import os
import socket
import subprocess
from pathlib import Path

import httpx2

from tests.conftest import ROOT


class Project:
    def __init__(self, name, python, data, **env):
        self.python, self.folder = python, Path(__file__).parent / name
        self.env = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "AGENT_"))},
            "PYTHONPATH": str(ROOT),  # the code under test, however old the installed copy is
            "DJANGO_SETTINGS_MODULE": "settings",
            "SITE_DATABASE": str(data / "db.sqlite3"),
            "AGENT_EMBEDDINGS": "off",
            "PYTHONDONTWRITEBYTECODE": "",  # Oscar is installed uncompiled, and started four times
            **env,
        }
        self.run("seed.py")

    def run(self, *arguments, **env):
        ran = subprocess.run(
            [self.python, *arguments],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    @contextlib.contextmanager
    def serving(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
            command = [self.python, "-m", "uvicorn", "asgi:application", "--fd", str(fd)]
            server = subprocess.Popen(command, cwd=self.folder, env=self.env, pass_fds=[fd])
        try:
            with self.client() as client:
                client.get("/api/")
            yield self
        finally:
            server.terminate()
            server.wait(30)

    def client(self):
        return httpx2.Client(base_url=self.url, trust_env=False, timeout=60)
