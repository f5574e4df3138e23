"""The chat in a project with none of the shop's apps or packages."""

import os
import sys

import django
from django.core.management import call_command


def main():
    sys.modules.update(dict.fromkeys(["shop", "unfold", "allauth", "csp", "celery", "fastembed"]))
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.chat.site.settings"
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=False)

    # These need the settings above.
    from channels.routing import URLRouter
    from django.contrib.auth.models import User
    from django.test import Client

    from chat.models import Trace
    from chat.routing import websocket_urlpatterns
    from chat.startup import warm_up
    from tests.chat.wire import Chat, Server

    warm_up()
    server = Server(URLRouter(websocket_urlpatterns))
    chat = Chat(server.url, {"Origin": server.url})
    chat.say("what is on")
    chat.close()
    server.stop()
    desk = Client()
    desk.force_login(User.objects.create_superuser("desk"))
    print(desk.get(f"/admin/chat/conversation/{chat.id}/change/").text)
    trace = f"trace/{Trace.objects.get().pk}"
    for page in ("trace", f"{trace}/change", f"{trace}/case", "clerk/1/change", "day"):
        assert desk.get(f"/admin/chat/{page}/").status_code == 200, page


if __name__ == "__main__":
    main()
