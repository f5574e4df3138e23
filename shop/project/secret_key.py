"""The secret key of a shop whose owner has not set one."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_secret_key(folder: Path) -> str:
    """Read the key kept in `folder`, making it on the first start."""
    path = folder / "secret_key"
    if not path.exists():
        # Linked into place whole, so that processes which start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text().strip()
