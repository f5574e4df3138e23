"""What a process that serves needs of the system."""

import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress

OPEN_FILES = 65_536


def allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files is less than a busy day's connections."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):  # macOS may allow less than its hard limit says.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def end_with_parent() -> None:
    """A worker whose supervisor was killed would keep the port from the next start."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=watch, name="parent", daemon=True).start()
