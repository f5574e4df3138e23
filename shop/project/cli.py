"""The `shopclerk` command, which is also `manage.py`."""

import gc
import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from importlib.util import find_spec

USAGE = """\
Usage: shopclerk COMMAND

  demo                   Serve the demo shop on this machine
  serve                  Serve a real shop
  createsuperuser        Make the owner's account
  import_products FILE   Import a product CSV
  token EMAIL            Print a new API token
  audit                  Check that money, stock and coupons add up
  evaluate [CASES]       Measure a model on a throwaway demo shop
  backup FILE            Save the database and the uploads; `restore FILE` brings them back
  worker, beat           With REDIS_URL: run Celery's worker, and its clock

`COMMAND --help` describes one, and `help --commands` lists all, Django's too."""

#: The settings load before any command does, and they choose the gateways.
PLAY_MONEY = {"demo": "true", "serve": "false", "worker": "false", "beat": "false"}
#: One package that only the `chat` extra brings, and some that only `shop` does.
NEEDED = ("channels", "allauth", "celery", "environ", "servestatic", "unfold")


def main() -> None:
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
        return
    if not all(map(find_spec, NEEDED)):
        sys.exit(
            "The shop needs its extra, shopclerk[shop]: "
            'install it from the checkout with `pip install ".[shop]"`.'
        )
    _take_settings_options(sys.argv)
    if sys.argv[1] == "evaluate":
        # Without the live settings, which would make the data folder and its secret key.
        import_module("shop.project.management.commands.evaluate").Command().handle(*sys.argv[2:])
        return
    if sys.argv[1] in PLAY_MONEY:
        os.environ["SHOP_DEMO"] = PLAY_MONEY[sys.argv[1]]
    _execute(sys.argv)


def _take_settings_options(argv: list[str]) -> None:
    """Django would read these two only after the settings have loaded."""
    parser = ArgumentParser(prog="shopclerk", add_help=False, allow_abbrev=False)
    parser.add_argument("--settings")
    parser.add_argument("--pythonpath")
    options, argv[2:] = parser.parse_known_args(argv[2:])
    if options.settings:
        os.environ["DJANGO_SETTINGS_MODULE"] = options.settings
    if options.pythonpath:
        sys.path.insert(0, options.pythonpath)
        # For the processes that `evaluate` and `runserver` start.
        paths = [options.pythonpath, os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def _execute(argv: list[str]) -> None:
    """Run a command, or refuse to with a sentence."""
    # Imported only now, since Django may have been missing.
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError, execute_from_command_line

    from shop.core import outages
    from shop.project import own_settings

    try:
        # Left to Django, a fault in the settings would hide the shop's commands.
        own_settings.load(own_settings.choose())
        own_settings.set_up()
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
