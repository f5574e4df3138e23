"""The servers that a shop in production depends on."""

import email
import email.policy
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
from aiosmtpd.controller import Controller

from tests.operations.processes import PATIENCE, Process, free_port, program

PASSWORD = "only-for-these-tests"


class Postgres(Process):
    def __init__(self):
        initdb, postgres = program("initdb"), program("postgres")
        # It refuses to run as root, and no other user may enter pytest's own folders.
        user = "postgres" if os.geteuid() == 0 else None
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        if user:
            shutil.chown(self.folder, user)
        (self.folder / "password").write_text(PASSWORD)
        options = "-D db -U shop -A password --pwfile=password -E UTF8 --no-locale -N"
        subprocess.run(
            [initdb, *options.split()],
            user=user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        command = [postgres, *f"-D db -F -h 127.0.0.1 -p {self.port}".split(), "-k", ""]
        ready = "ready to accept connections"
        super().__init__(command, self.folder / "log", ready, user=user, cwd=self.folder)

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)

    def crash(self):
        """Stop with no checkpoint, and no word to those in a transaction."""
        self.stop(signal.SIGQUIT)

    def url(self, name="postgres"):
        return f"postgres://shop:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def connect(self, name="postgres"):
        return psycopg.connect(self.url(name), autocommit=True)

    def new_database(self, name):
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class PgBouncer(Process):
    """In transaction mode, where a client's next transaction may get another connection."""

    def __init__(self, postgres):
        port, folder = free_port(), postgres.folder
        self.url = lambda name: postgres.url(name).replace(f":{postgres.port}/", f":{port}/")
        (folder / "users").write_text(f'"shop" "{PASSWORD}"')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_file = users\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        command = [program("pgbouncer"), "pgbouncer.ini"]
        super().__init__(command, folder / "pgbouncer.log", "process up", **postgres.options)


class Redis(Process):
    """It keeps nothing over a restart."""

    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{port}/0"
        options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", PASSWORD]
        command = [program("redis-server"), *options, "--save", ""]
        super().__init__(command, folder / "redis.log", "Ready to accept", cwd=folder)


class Mailbox:
    def __init__(self):
        self.port, self.messages, self.is_up = free_port(), [], True
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._smtp = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=PATIENCE
        )

    def __enter__(self):
        self._smtp.start()
        return self

    def __exit__(self, *error):
        self._smtp.stop()

    async def handle_DATA(self, server, session, envelope):
        if not self.is_up:
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"

    def to(self, address, words=""):
        mine = [each for each in self.messages if address in each["To"]]
        texts = ((each, each.get_body(["plain"]).get_content()) for each in mine)
        return [each for each, text in texts if words in f"{each['Subject']}\n{text}"]
