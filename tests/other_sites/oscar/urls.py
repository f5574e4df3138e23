import os
from importlib import import_module

from django.apps import apps
from django.urls import include, path

if not os.environ.get("UNCORRECTED"):
    import_module("corrections")

urlpatterns = [
    path("api/chat/", include("chat.urls")),
    path("api/", include("oscarapi.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
