"""The chat in a project with none of the shop's apps or packages. Run it with a data folder."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ["admin", "auth", "contenttypes", "messages", "sessions", "staticfiles"]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]


def main(folder):
    sys.modules.update(dict.fromkeys(["shop", "unfold", "allauth", "csp", "celery", "fastembed"]))
    settings.configure(
        SECRET_KEY="test",
        ALLOWED_HOSTS=["127.0.0.1", "testserver"],
        ROOT_URLCONF="tests.chat.site.urls",
        STATIC_URL="/static/",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/db"}},
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in CONTRIB), "rest_framework", "chat"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": PROCESSORS},
            }
        ],
        REST_FRAMEWORK={"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"},
        CLERK={"PATHS": ["/api/v1/shows/"]},
    )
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
    main(sys.argv[1])
