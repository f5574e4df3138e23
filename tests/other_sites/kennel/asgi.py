from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler
from django.core.asgi import get_asgi_application

from chat.asgi import with_clerk

application = with_clerk(ASGIStaticFilesHandler(get_asgi_application()))
