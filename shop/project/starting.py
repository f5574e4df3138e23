"""Starting a command, and refusing to with a sentence."""

import gc
import sys
from importlib import import_module

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line

from shop.core import outages


def execute(argv: list[str]) -> None:
    try:
        # Left to Django, a fault in the settings would hide the shop's commands.
        django.setup()
        # All that is loaded by now stays. Walking it took a tenth of an import's time.
        gc.freeze()
        if argv[1] in ("createsuperuser", "migrate") and "--help" not in argv:
            database = import_module("shop.core.database")
            (database.reach if argv[1] == "migrate" else database.prepare)()
        execute_from_command_line(argv)
    except (ImproperlyConfigured, CommandError) as fault:
        sys.exit(str(fault))
    except Exception as error:
        if "--traceback" in argv or not (outage := outages.behind(error)):
            raise
        sys.exit(f"The command stopped, because the database or the disk failed: {outage}")
