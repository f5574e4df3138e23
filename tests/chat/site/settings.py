"""A project with the chat, Django's own apps and user, and nothing of the shop's."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="shopclerk-tests-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)

# No test may reach the developer's own model or collector.
os.environ.update(OPENAI_API_KEY="", OPENAI_BASE_URL="", AGENT_API="", OTEL_TRACES_EXPORTER="none")
os.environ.update(ANTHROPIC_API_KEY="", ANTHROPIC_BASE_URL="")

SECRET_KEY = "only-for-these-tests"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "testserver"]
ROOT_URLCONF = "tests.chat.site.urls"
STATIC_URL = "/static/"
TIME_ZONE = "UTC"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": f"{_data}/db",
        # A file: threads lock an in-memory database differently.
        "TEST": {"NAME": f"{_data}/test"},
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
    }
}
INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "chat",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
CLERK = {"PATHS": ["/api/v1/shows/"]}
SPECTACULAR_SETTINGS = {"SCHEMA_PATH_PREFIX": "/api/v1"}
