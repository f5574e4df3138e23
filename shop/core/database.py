"""Getting the database ready for a command."""

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from shop.core.models import Shop


def prepare(*, upgrade: bool = False) -> Shop:
    """Create the tables of a new shop, and refuse to work on a database that does not fit."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if executor.loader.applied_migrations and not upgrade:
            raise CommandError("The database is from an earlier version. Run `migrate` first.")
        call_command("migrate", verbosity=0, interactive=False)
    shop = Shop.current()
    if shop.currency != settings.SHOP_CURRENCY:
        raise CommandError(
            f"This shop keeps its money in {shop.currency}, but SHOP_CURRENCY is "
            f"{settings.SHOP_CURRENCY}. Set it back, or start a new shop in another SHOP_DATA_DIR."
        )
    return shop
