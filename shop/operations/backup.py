"""A shop in one zip file: its database, its uploads, and its secret key if that is kept on disk."""

import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile
from zlib import error as ZlibError

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection
from psycopg.conninfo import make_conninfo

from shop.core import database, outages, trigrams
from shop.operations import sqlite_to_postgres

DUMPS = {"sqlite": "database.sqlite3", "postgresql": "database.pgdump"}
KEY, MEDIA = "secret_key", "media/"


def write(target: Path) -> None:
    """Safe while the shop sells. The file appears whole or not at all, for its owner only."""
    if target.exists():
        raise CommandError(f"{target} exists already. Name a new file.")
    if database.is_empty():
        raise CommandError("There is no shop here to back up. Check SHOP_DATA_DIR or DATABASE_URL.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        dump, draft = Path(folder, DUMPS[connection.vendor]), Path(folder, "draft")
        _dump(dump)
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_STORED) as archive:
            archive.write(dump, dump.name, ZIP_DEFLATED, compresslevel=1)
            if settings.SECRET_KEY_IS_STORED:
                archive.writestr(KEY, settings.SECRET_KEY)
            # After the database, so that each file which it names has been uploaded by now.
            for name in _uploads():
                with (
                    suppress(FileNotFoundError),  # Staff have just deleted it.
                    default_storage.open(name) as upload,
                    archive.open(MEDIA + name, "w", force_zip64=True) as copy,
                ):
                    shutil.copyfileobj(upload, copy)
        with draft.open("ab") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def restore(source: Path) -> None:
    """Only into an empty database, so that no mistake can overwrite a live shop."""
    if not database.is_empty():
        raise CommandError(
            "This database is in use, and a restore never overwrites one. "
            "Name a new SHOP_DATA_DIR, or an empty database in DATABASE_URL."
        )
    try:
        with ZipFile(source) as archive, tempfile.TemporaryDirectory() as folder:
            dump = _checked_dump(archive)
            # The database comes last, so that a restore which fails can be run again.
            for member in archive.infolist():
                if member.filename.startswith(MEDIA) and not member.is_dir():
                    with archive.open(member) as upload:
                        _put(member.filename.removeprefix(MEDIA), File(upload), member.file_size)
            if KEY in archive.namelist():
                (settings.DATA_DIR / KEY).touch(0o600)
                (settings.DATA_DIR / KEY).write_bytes(archive.read(KEY))
            _load(Path(archive.extract(dump, folder)))
    except (BadZipFile, ZlibError, sqlite3.DatabaseError, SuspiciousFileOperation) as error:
        if outages.behind(error):
            raise
        raise CommandError(f"{source} is damaged, or is not a backup ({error}).") from None


def _checked_dump(archive: ZipFile) -> str:
    dump = next((name for name in DUMPS.values() if name in archive.namelist()), None)
    if not dump:
        raise BadZipFile("it holds no database")
    if dump == DUMPS["postgresql"] and connection.vendor != "postgresql":
        raise CommandError("This is a backup of PostgreSQL. Set DATABASE_URL to an empty one.")
    if damaged := archive.testzip():
        raise BadZipFile(f"{damaged} fails its checksum")
    return dump


def _uploads(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:  # Nothing has been uploaded yet.
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from _uploads(f"{folder}{name}/")


def _put(name: str, upload: File, size: int) -> None:
    upload.size = size
    # The storage may be one that a live shop uses, where nothing must be replaced.
    if not default_storage.exists(name):
        default_storage.save(name, upload)


def _dump(path: Path) -> None:
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
    else:
        _run("pg_dump", "--format=custom", f"--file={path}")


def _load(path: Path) -> None:
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(path)) as copy:
            copy.backup(connection.connection)
    elif path.name == DUMPS["sqlite"]:
        sqlite_to_postgres.from_sqlite(path)
    else:
        # This server may not allow `pg_trgm`, or may keep it elsewhere. Its indexes are made anew.
        contents, wanted = _run("pg_restore", "--list", str(path)), path.with_suffix(".list")
        wanted.write_text(re.sub(r"(?m)^.*(pg_trgm|_trigrams )", ";", contents), "utf-8")
        bare = "--no-owner", "--no-privileges", f"--use-list={wanted}"
        _run("pg_restore", "--single-transaction", *bare, str(path))
        trigrams.build(connection.alias)


def _run(program: str, *arguments: str) -> str:
    if not shutil.which(program):
        raise CommandError(f"Install {program}, of at least the server's version.")
    params = connection.get_connection_params()
    # Other users can read a command line, but not its environment.
    secret = {"PGPASSWORD": params.pop("password")} if "password" in params else {}
    address = make_conninfo("", **{k: v for k, v in params.items() if isinstance(v, str | int)})
    done = subprocess.run(
        [program, "--no-password", f"--dbname={address}", *arguments],
        env=os.environ | secret,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise CommandError(f"{program} failed: {done.stderr.strip()}")
    return done.stdout
