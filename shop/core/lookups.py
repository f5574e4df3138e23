from collections.abc import Collection
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import F, Lookup


class Among(Lookup):
    """A filter for ids that the database itself gave: `filter(Among("product", ids))`.

    `__in` checks and converts each value, which for hundreds takes longer than the query.
    """

    prepare_rhs = False

    def __init__(self, field: str, ids: Collection[int]) -> None:
        super().__init__(F(field), tuple(ids))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN ({', '.join(['%s'] * len(self.rhs))})", (*parameters, *self.rhs)
