"""Django's PostgreSQL backend, with a pool that recovers at once when the server restarts."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if pool := self.pool:
            try:
                pool.check_connection(connection)
            except OperationalError:
                # The others are dead too. CONN_HEALTH_CHECKS would find that out one by one,
                # sleeping twice as long after each, until the request timed out.
                pool.putconn(connection)
                pool.drain()
                return super().get_new_connection(conn_params)
        return connection
