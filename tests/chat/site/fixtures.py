"""Fixtures that put the theatre in place of the shop."""

from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.cache import cache
from drf_spectacular.settings import patched_settings

from chat.handoff.views import HandoffView
from tests.chat.site import api

CLERK = {"PATHS": ["/api/v1/"], "STAFF_PATHS": ["/api/v1/staff/"], "SIGN_IN_URL": "/login/"}


@pytest.fixture
def theatre(settings, monkeypatch):
    settings.ROOT_URLCONF = "tests.chat.site.urls"
    settings.CLERK, settings.LOGIN_URL = CLERK, "/login/"
    authenticators = [f"{cls.__module__}.{cls.__name__}" for cls in api.AUTHENTICATORS]
    settings.REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": authenticators}
    settings.AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend"]
    others = [app.path for app in apps.get_app_configs() if not app.name.startswith("shop")]
    settings.TEMPLATES = [
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "DIRS": [Path(each, "templates") for each in (Path(__file__).parent, *others)],
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ]
    monkeypatch.setattr(HandoffView, "authentication_classes", api.AUTHENTICATORS)
    monkeypatch.setattr(api, "theatre", api.Theatre())
    cache.clear()
    hooks = ["drf_spectacular.hooks.postprocess_schema_enums"]
    with patched_settings(
        {"ENUM_GENERATE_CHOICE_DESCRIPTION": True, "POSTPROCESSING_HOOKS": hooks}
    ):
        yield api.theatre


@pytest.fixture
def person(theatre, transactional_db):
    """Makes a user, who can sign in with `.token` or the password `secret`."""

    def make(name="ann", **fields):
        user = get_user_model()(email=f"{name}@example.com", **fields)
        setattr(user, user.USERNAME_FIELD, user.email)
        user.set_password("secret")
        user.save()
        user.token = f"token-{name}"
        theatre.tokens[user.token] = user.pk
        return user

    return make
