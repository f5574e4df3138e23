"""The shop that format 1 stored, and commands that run at the time when it did."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.conftest import ROOT
from tests.operations.processes import Shopclerk

FILES = Path(__file__).with_name("format_1")
MADE = datetime(2027, 1, 2, 12, tzinfo=UTC)


def moment(minutes=5):
    return (MADE + timedelta(minutes=minutes)).isoformat()


def shopclerk(folder, code=ROOT, minutes=5, **env):
    settings = {"DJANGO_SETTINGS_MODULE": "tests.upgrade.settings", "PYTHONPATH": str(code)}
    env |= {"TEST_NOW": moment(minutes), "SHOP_URL": "http://127.0.0.1"}
    return Shopclerk(folder, (sys.executable, code / "manage.py"), **settings, **env)


def read(shop):
    files = str(FILES / "keys.json"), str(found := shop.folder / "read.json")
    shop.do("shell", "-c", f"from tests.upgrade.reading import read; read{files}")
    return json.loads(found.read_text())
