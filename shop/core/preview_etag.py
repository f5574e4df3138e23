"""Holding a write to the preview that a person agreed to."""

import json
from hashlib import sha256

from django.utils.translation import gettext as _

from shop.core.errors import Stale


def fingerprint(terms: object) -> str:
    """A digest of all that a preview shows. The API sends it as the ETag."""
    return sha256(json.dumps(terms, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def require(agreed: str | None, current: str) -> None:
    """Refuse if a preview was agreed to and the terms have moved. Call it holding the locks."""
    if agreed is not None and agreed != current:
        raise Stale("changed", _("The details have changed since you saw them. Check them again."))
