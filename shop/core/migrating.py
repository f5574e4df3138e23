from django.db import connections
from django.db.migrations.executor import MigrationExecutor


def is_up_to_date(using: str) -> bool:
    """Whether today's code fits the tables. `migrate` can be told to stop short of that."""
    executor = MigrationExecutor(connections[using])
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
