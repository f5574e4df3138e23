"""Moving a shop that has outgrown SQLite into PostgreSQL."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

SOURCE = "source"


def from_sqlite(path: Path) -> None:
    """Fill the empty database with every row of the file or, if any does not fit, with nothing."""
    _upgrade(path)
    given = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    source = DatabaseWrapper(connections.configure_settings(given)["default"], SOURCE)
    connections[SOURCE] = source
    try:
        with transaction.atomic():
            call_command("migrate", verbosity=0, interactive=False)
            if _version(source) != _version(connection):
                raise CommandError("This backup is from a later version. Install that one.")
            _copy_all(source)
    except DatabaseError as error:
        raise CommandError(f"The shop could not be moved to PostgreSQL: {error}") from None
    finally:
        source.close()


def _upgrade(path: Path) -> None:
    """In a process of its own, since migrations and their signals work on the default database."""
    env = {"DATABASE_URL": f"sqlite:///{quote(str(path))}", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-m", "django", "migrate", f"--settings={settings.SETTINGS_MODULE}"],
        env=os.environ | env,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise CommandError(f"The backup could not be brought up to date: {done.stderr.strip()}")


def _version(database: BaseDatabaseWrapper) -> set[tuple[str, str]]:
    return set(MigrationRecorder(database).applied_migrations())


def _copy_all(source: DatabaseWrapper) -> None:
    everything = apps.get_models(include_auto_created=True)
    models = [each for each in everything if each._meta.managed and not each._meta.proxy]
    with source.cursor() as cursor:
        # Not the highest id in use: that of a deleted row must not be given out again.
        last_ids = dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    connection.check_constraints()  # Checks that are still pending would block the TRUNCATE.
    with connection.cursor() as cursor:
        # Migrating has made permissions and roles, which the backup has too.
        cursor.execute(f"TRUNCATE {', '.join(_quoted(each._meta.db_table) for each in models)}")
        for model in models:
            _copy(model)
            if last := last_ids.get(model._meta.db_table):
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                    [_quoted(model._meta.db_table), model._meta.pk.column, last],
                )
        cursor.execute("ANALYZE")


def _copy(model: type[Model]) -> None:
    fields = [each for each in model._meta.local_concrete_fields if not each.generated]
    columns = ", ".join(_quoted(str(each.column)) for each in fields)
    rows = model._base_manager.using(SOURCE).order_by().values_list(*(f.attname for f in fields))
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(f"COPY {_quoted(model._meta.db_table)} ({columns}) FROM STDIN") as table,
    ):
        for row in rows.iterator():
            pairs = zip(fields, row, strict=True)
            table.write_row([field.get_db_prep_save(value, connection) for field, value in pairs])


def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)
