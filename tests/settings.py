"""The shop's settings, cut off from the developer's own data, keys and services."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="shopclerk-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)

# A variable that is set, even to nothing, wins over `.env`.
os.environ.update(
    dict.fromkeys(
        [
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_BASE_URL",
            "AGENT_MODEL",
            "AGENT_API",
            "REDIS_URL",
            "SECRET_KEY",
            "STRIPE_SECRET_KEY",
            "STRIPE_WEBHOOK_SECRET",
            "STORAGE_BACKEND",
            "STORAGE_OPTIONS",
            "CLERK_LIMITS",
            "FORWARDED_ALLOW_IPS",
            "LOG_FORMAT",
            "LOG_LEVEL",
            "EMAIL_FROM",
        ],
        "",
    ),
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    DEBUG="false",
    EMAIL_URL="consolemail://",
    LANGUAGE_CODE="en-us",
    OTEL_TRACES_EXPORTER="none",
    SHOP_CURRENCY="USD",
    SHOP_DATA_DIR=_data,
    SHOP_DEMO="true",
    SHOP_SEARCH_MODEL="off",
    SHOP_URL="http://testserver",
    TIME_ZONE="UTC",
    WEB_CONCURRENCY="1",
)

from shop.project.settings import *  # noqa: E402, F403
from shop.project.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in a real shop: threads lock an in-memory database differently.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
