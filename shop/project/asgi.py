"""The whole site as one ASGI application: static files, pages, the API and the chat's socket."""

import os
from importlib import import_module

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.project.settings")

http = ServeStaticASGI(get_asgi_application(), autorefresh=settings.DEBUG)
# Served from where the apps keep them, so that there is no `collectstatic` step.
for finder in get_finders():
    for storage in reversed(getattr(finder, "storages", {}).values()):
        http.add_files(storage.location, settings.STATIC_URL)

# The chat's models can be imported only now that Django is set up.
websocket = URLRouter(import_module("chat.routing").websocket_urlpatterns)

application = ProtocolTypeRouter({"http": http, "websocket": websocket})
