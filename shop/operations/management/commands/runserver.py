from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.commands import runserver
from django.utils import autoreload

from shop.operations import server


class Command(runserver.Command):
    help = "Serve the shop with its chat and its due work, and restart when the code changes."
    default_port = str(settings.PORT)
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        if not options["skip_checks"]:
            self.check()
        config = server.configuration(workers=1)
        config.app, config.factory, config.lifespan = "shop.project.asgi:application", False, "on"
        config.host, config.port = self.addr, int(self.port)
        self.on_bind(config.port)
        uvicorn.Server(config).run()
