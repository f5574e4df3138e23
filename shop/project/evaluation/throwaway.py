"""Starting Django as a throwaway shop, which cannot reach a real one's data, keys or services."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from shop.project import environment, own_settings

#: Only these pass, so a setting that the shop gains later is left out too.
KEPT = (
    *("HOME", "LANG", "LC_ALL", "PATH", "SYSTEMROOT", "TEMP", "TMPDIR", "USERPROFILE"),
    # Where the embedding model is.
    *("AGENT_EMBEDDINGS", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"),
    # How a model's provider is reached. Its address and key go to the `Model`, not to the shop.
    *("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR", "SSL_CERT_FILE"),
    *("OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
)


def read_dotenv() -> None:
    """For the model's settings. Read what you need of them before `throwaway_shop`."""
    try:
        environment.load(Path(".env"))
    except ImproperlyConfigured as fault:
        sys.exit(str(fault))


@contextmanager
def throwaway_shop(
    turn_seconds: float | None = None, project: str = own_settings.STOCK, **variables: str
) -> Iterator[None]:
    """For the rest of the process. The shop's modules can be imported only inside it.

    `project` is a developer's settings module, whose apps, URLs and clerk it takes.
    """
    with TemporaryDirectory(prefix="shopclerk-throwaway-") as folder:
        live = dict(os.environ)
        kept = {name: value for name, value in live.items() if name.upper() in KEPT}
        os.environ.clear()
        os.environ.update(
            kept | variables,
            DJANGO_SETTINGS_MODULE="shop.project.evaluation.settings",
            SHOP_PROJECT=project,
            EMAIL_URL="dummymail://",
            SHOP_DATA_DIR=folder,
            SHOP_DEMO="true",
            CLERK_LIMITS=json.dumps({"TURN_SECONDS": turn_seconds} if turn_seconds else {}),
        )
        # The settings read `.env` from the working folder.
        with chdir(folder):
            import_module(own_settings.STOCK)
        # The shop's settings are fixed by now. A developer's code may need variables of its own.
        try:
            with _also(live):
                own_settings.load(project)
                own_settings.set_up()
        except ImproperlyConfigured as fault:
            sys.exit(str(fault))
        yield


@contextmanager
def _also(variables: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables | before)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


class Snapshot:
    """The database as it is now, to go back to."""

    def __init__(self) -> None:
        self._copy = sqlite3.connect(":memory:", check_same_thread=False)
        connection.ensure_connection()
        connection.connection.backup(self._copy)

    def restore(self) -> None:
        connection.ensure_connection()
        self._copy.backup(connection.connection)
        cache.clear()

    def close(self) -> None:
        self._copy.close()
        connection.close()
