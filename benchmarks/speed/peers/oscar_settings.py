"""Oscar as its "Building your own shop" guide sets it up, with oscar-api, and with DEBUG off."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import oscar
from oscar.defaults import *  # noqa: F403

SECRET_KEY = "benchmark"
SITE_ID = 1
ALLOWED_HOSTS = ["localhost", "127.0.0.1"]
ROOT_URLCONF = "benchmarks.speed.peers.oscar_urls"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
INSTALLED_APPS = [*oscar.INSTALLED_APPS, "sorl.thumbnail", "rest_framework", "oscarapi"]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
STATIC_URL = "/static/"
MEDIA_URL = "/media/"
MEDIA_ROOT = Path.cwd()

OSCAR_ALLOW_ANON_CHECKOUT = True
# Or each page would offer all of Django's languages.
LANGUAGES = [("en-us", "English")]

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": "oscar.sqlite3",
    "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL"},
}
if (_url := urlsplit(os.environ.get("DATABASE_URL", ""))).path:
    _database = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _url.path.removeprefix("/"),
        "USER": _url.username,
        "PASSWORD": _url.password,
        "HOST": _url.hostname,
        "PORT": _url.port,
    }
DATABASES = {"default": _database | {"ATOMIC_REQUESTS": True, "CONN_MAX_AGE": None}}
HAYSTACK_CONNECTIONS = {
    "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "search"}
}
AUTHENTICATION_BACKENDS = [
    "oscar.apps.customer.auth_backends.EmailBackend",
    "django.contrib.auth.backends.ModelBackend",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware",
    "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "oscar.apps.checkout.context_processors.checkout",
                "oscar.apps.communication.notifications.context_processors.notifications",
                "oscar.apps.search.context_processors.search_form",
                "oscar.core.context_processors.metadata",
            ]
        },
    }
]

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "PAGE_SIZE": 20,
}
# As shipped, a row does not even link to its price and its stock.
OSCARAPI_PRODUCT_FIELDS = ["id", "url", "title", "upc", "price", "availability"]
