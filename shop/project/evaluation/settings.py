"""The settings of `throwaway_shop`. They hold even if a live service is written into the shop's."""

from shop.project.settings import *  # noqa: F403
from shop.project.settings import DATA_DIR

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
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
SHOP_GATEWAYS = [
    "shop.deposits.gateway.DepositGateway",
    "shop.payments.transfer.TransferGateway",
    "shop.payments.sandbox.SandboxGateway",
]
# Nobody signs in by password, and a slow hash of the demo's three is a tenth of the start-up.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
