"""What apps keep on a cart or an order: JSON, each app's under its own key."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.forms.utils import pretty_name
from django.utils.translation import gettext as _

from shop.core.errors import Invalid

MAX_BYTES = 16_000


def updated(metadata: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with these keys set, as the database would give it back. None removes a key."""
    kept = {key: value for key, value in {**metadata, **changes}.items() if value is not None}
    try:
        stored = json.dumps(kept, cls=DjangoJSONEncoder, allow_nan=False, ensure_ascii=False)
        size = len(stored.encode())
        if "\\u0000" in stored.replace("\\\\", ""):
            raise ValueError("PostgreSQL stores no null character.")
    except (ValueError, RecursionError):
        raise Invalid("invalid", _("We can’t keep that. Check what you entered.")) from None
    if size > MAX_BYTES:
        raise Invalid("too_long", _("That is too long to keep with an order. Shorten it."))
    return dict(json.loads(stored))


def listed(metadata: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """Labels and texts for staff to read, such as "Gift wrap › Message"."""
    for key, value in metadata.items():
        label = within + pretty_name(key)
        if isinstance(value, dict):
            yield from listed(value, f"{label} › ")
        elif isinstance(value, bool):
            yield label, _("Yes") if value else _("No")
        elif value not in (None, ""):
            yield label, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
