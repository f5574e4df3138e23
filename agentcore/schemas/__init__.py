"""JSON Schema: made plain (`normalising`), made small (`folding`), made acceptable (`dialects`)."""

from typing import Any

Schema = dict[str, Any]
