"""The whole site as one ASGI application: static files, pages, the API, the chat and MCP."""

import gc
import os
from importlib import import_module

import django
from channels.layers import get_channel_layer
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from servestatic import ServeStaticASGI

from chat.asgi import with_clerk
from shop.project.serving import compression
from shop.project.serving.edge import Application, identified
from shop.project.serving.handler import Handler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.project.settings")
django.setup(set_prefix=False)

http = ServeStaticASGI(Handler(), autorefresh=settings.DEBUG)
# Served from where the apps keep them, so that there is no `collectstatic` step.
for finder in get_finders():
    for storage in reversed(getattr(finder, "storages", {}).values()):
        http.add_files(storage.location, settings.STATIC_URL)

application = identified(with_clerk(compression.of_static_files(http)))


def warmed_up() -> Application:
    """The application, with the work done that would otherwise fall on its first visitor."""
    get_channel_layer()
    import_module("chat.startup").warm_up()
    # All that is loaded by now stays, so the collector need not walk it during requests.
    gc.freeze()
    return application
