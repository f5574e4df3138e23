from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.commands import runserver
from django.utils import autoreload

from shop.operations import server


class Command(runserver.Command):
    help = "Serve the shop with its chat and its jobs, and restart when the code changes."
    default_port = str(settings.PORT)
    addr: str
    port: str

    def inner_run(self, *args: Any, **options: Any) -> None:
        autoreload.raise_last_exception()
        if not options["skip_checks"]:
            self.check()
        self.on_bind(port := int(self.port))
        application = "shop.project.asgi:application"
        uvicorn.run(
            application, host=self.addr, port=port, workers=1, lifespan="on", **server.OPTIONS
        )
