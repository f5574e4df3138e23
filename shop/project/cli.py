"""The `shopclerk` command, which is also `manage.py`."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.project.settings")
    if sys.argv[1:2] == ["demo"]:
        # The settings load before any command does, and they choose the gateways.
        os.environ["SHOP_DEMO"] = "true"
    execute_from_command_line()
