import json
from typing import Any

from django.db import models

from agentcore import dumps


class ExactJSONField(models.TextField):
    """JSON kept as text. PostgreSQL's `jsonb` reorders keys and refuses a NUL in a string."""

    def from_db_value(self, value: str, *args: Any) -> Any:
        return json.loads(value)

    def to_python(self, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str:
        return dumps(value)

    def value_to_string(self, obj: models.Model) -> str:
        return dumps(self.value_from_object(obj))
