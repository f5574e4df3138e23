"""A Redis server that lasts for one section."""

import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from redis import Redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from benchmarks.speed.processes import Unavailable, free_port


@contextmanager
def server() -> Iterator[str]:
    """Gives its address, once it has answered."""
    if not (program := shutil.which("redis-server")):
        raise Unavailable("Redis is not installed.")
    port, password = free_port(), secrets.token_hex()
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", password, "--save", ""]
    with (
        TemporaryDirectory(prefix="shopclerk-bench-") as folder,
        subprocess.Popen([program, *options], cwd=folder, stdout=subprocess.DEVNULL) as process,
    ):
        try:
            with Redis.from_url(url, retry=Retry(ConstantBackoff(0.05), 200)) as client:
                client.ping()
            yield url
        finally:
            process.terminate()
