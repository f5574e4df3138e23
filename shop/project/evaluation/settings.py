"""The settings of `throwaway_shop`. They hold even if a live service is written into the shop's."""

import os
from importlib import import_module

from shop.project import settings as _stock
from shop.project.settings import *  # noqa: F403
from shop.project.settings import DATA_DIR

#: What is taken of a developer's changes to the shop's settings. Those that they add are too.
_TAKEN = ("CLERK", "INSTALLED_APPS", "MIDDLEWARE", "ROOT_URLCONF", "SHOP_FEES", "TEMPLATES")
globals().update(
    (name, value)
    for name, value in vars(import_module(os.environ["SHOP_PROJECT"])).items()
    if name.isupper() and (name in _TAKEN or not hasattr(_stock, name))
)

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "shop.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=OFF",
        },
    }
}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
SHOP_GATEWAYS = [
    "shop.deposits.gateway.DepositGateway",
    "shop.payments.transfer.TransferGateway",
    "shop.payments.sandbox.SandboxGateway",
]
# Nobody signs in by password, and a slow hash of the demo's three is a tenth of the start-up.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
