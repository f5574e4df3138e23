"""Caddy in front of a shop, as in production, where it gives browsers HTTP/2."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from benchmarks.speed.processes import Unavailable, free_port

#: Its certificate is its own, and nothing on the machine is told to trust it.
_CONFIG = """{{
    admin off
    auto_https disable_redirects
    skip_install_trust
    servers {{
        protocols h1 h2
    }}
}}
{origin} {{
    bind 127.0.0.1
    tls internal
    reverse_proxy {host}
}}
"""


@contextmanager
def in_front_of(host: str) -> Iterator[str]:
    """Gives its origin, once it has answered."""
    if not (program := shutil.which("caddy")):
        raise Unavailable("Caddy is not installed.")
    origin = f"https://127.0.0.1:{free_port()}"
    with TemporaryDirectory(prefix="shopclerk-bench-") as folder:
        Path(folder, "Caddyfile").write_text(_CONFIG.format(origin=origin, host=host))
        with subprocess.Popen(
            [program, "run"], cwd=folder, env={"HOME": folder}, stderr=subprocess.DEVNULL
        ) as process:
            try:
                while not _answers(origin):
                    if process.poll() is not None:
                        raise RuntimeError("Caddy did not start.")
                    time.sleep(0.1)
                yield origin
            finally:
                process.terminate()


def _answers(origin: str) -> bool:
    try:
        httpx2.get(f"{origin}/healthz", verify=False, trust_env=False)
    except httpx2.ConnectError:
        return False
    return True
