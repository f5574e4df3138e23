"""Getting the database ready for a command."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from shop.apps import added_with_models
from shop.core import trigrams
from shop.core.fields import MoneyField
from shop.core.models import Shop

logger = logging.getLogger(__name__)


def prepare(*, upgrade: bool = False) -> Shop:
    """Create the tables of a new shop, and refuse to work on a database that does not fit."""
    reach()
    if upgrade:
        _warn_of_missing_migrations()
    if _is_behind():
        # Servers that start together must not each migrate.
        with _alone():
            if _is_behind():
                if not (upgrade or is_empty()):
                    raise CommandError(
                        "The database is from an earlier version. Run `migrate` first."
                    )
                call_command("migrate", verbosity=0, interactive=False)
    if connection.vendor == "sqlite":
        trigrams.build(connection.alias)  # A migration that failed has left them dropped.
    shop = Shop.current()
    if shop.currency != settings.SHOP_CURRENCY:
        if _holds_an_amount():
            raise CommandError(
                f"This shop keeps its money in {shop.currency}, but SHOP_CURRENCY is "
                f"{settings.SHOP_CURRENCY}. Set it back, or start a new shop in another "
                "SHOP_DATA_DIR."
            )
        shop.currency = settings.SHOP_CURRENCY
        shop.save(update_fields=["currency"])
    return shop


def reach() -> None:
    """Connect, or say why that cannot be done."""
    try:
        with connection.wrap_database_errors:
            if connection.vendor == "postgresql":
                _connect_apart().close()  # The pool would only say that it waited in vain.
            connection.ensure_connection()
    except DatabaseError as error:
        reason = str(error).strip().partition("\n")[0]
        raise CommandError(
            f"The database cannot be used ({reason}). Check DATABASE_URL and SHOP_DATA_DIR."
        ) from None


def is_empty() -> bool:
    reach()
    return not connection.introspection.table_names()


def _holds_an_amount() -> bool:
    return any(
        model._default_manager.filter(**{f"{field.name}__gt": 0}).exists()
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, MoneyField)
    )


def _warn_of_missing_migrations() -> None:
    for label in added_with_models():
        try:
            call_command(
                "makemigrations", label, check_changes=True, interactive=False, verbosity=0
            )
        except SystemExit:
            logger.warning("Models have changed. Run `shopclerk makemigrations %s`.", label)


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _connect_apart() -> Any:
    driver = connection.Database  # type: ignore[attr-defined]
    return driver.connect(**connection.get_connection_params(), autocommit=True)


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "postgresql":
        # A session's lock would outlive its holder behind PgBouncer, which keeps the session.
        with closing(_connect_apart()) as holder, holder.transaction():
            holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            holder.execute("SELECT pg_advisory_xact_lock(hashtext('shop.core.database'))")
            yield
    else:
        with FileLock(f"{connection.settings_dict['NAME']}.lock"):
            yield
