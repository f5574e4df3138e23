"""Starting Django as a throwaway shop, which cannot reach a real one's data, keys or services."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from tempfile import TemporaryDirectory

import django

#: Only these pass, so a setting that the shop gains later is left out too.
SYSTEM = ("HOME", "LANG", "LC_ALL", "PATH", "SYSTEMROOT", "TEMP", "TMPDIR")


@contextmanager
def throwaway_shop(**settings: str) -> Iterator[None]:
    """For the rest of the process. `settings` are the only variables that the shop is given."""
    # The settings read `.env` from the working folder.
    with TemporaryDirectory(prefix="shopclerk-tau2-") as folder, chdir(folder):
        system = {name: os.environ[name] for name in SYSTEM if name in os.environ}
        os.environ.clear()
        os.environ.update(
            system | settings,
            DJANGO_SETTINGS_MODULE="shop.project.settings",
            EMAIL_URL="dummymail://",
            SHOP_DATA_DIR=folder,
            SHOP_DEMO="true",
        )
        django.setup()
        yield
