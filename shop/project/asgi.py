"""The whole site as one ASGI application: static files, pages, the API, the chat and MCP."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

from chat.asgi import with_clerk
from shop.operations.serving import bodies, compression, process, threads
from shop.operations.serving.edge import Application, identified
from shop.operations.serving.lifespan import self_starting
from shop.operations.serving.request_log import logged
from shop.project import own_settings

own_settings.choose()
django = logged(bodies.limited(threads.bounded(get_asgi_application())))

http = ServeStaticASGI(
    django, autorefresh=settings.DEBUG, add_headers_function=compression.tag_weakly
)
# Served from where the apps keep them, so that there is no `collectstatic` step. The folder that
# is added last wins here, where Django takes the first.
for finder in reversed(list(get_finders())):
    for storage in reversed(getattr(finder, "storages", {}).values()):
        prefix = getattr(storage, "prefix", None) or ""
        http.add_files(storage.location, settings.STATIC_URL + prefix)

#: Answers requests, and does nothing else.
site = identified(with_clerk(compression.of_static_files(http)))


def warmed_up() -> Application:
    """The site, in a process that is ready for it. No work is left for its first visitor."""
    process.allow_many_sockets()
    process.end_with_parent()
    import_module("chat.startup").warm_up()
    # All that is loaded by now stays, so the collector need not walk it during requests.
    gc.freeze()
    # By default it looks several times in each request, and promotes what is about to die.
    gc.set_threshold(20_000)
    return site


@contextmanager
def _running() -> Iterator[None]:
    import_module("shop.operations.startup").open_for_another_server()
    warmed_up()
    with import_module("shop.operations.sweeper").running():
        yield


#: For any ASGI server: it checks, migrates and runs the jobs, as `serve` does.
application = self_starting(site, _running)
