from django.core.asgi import get_asgi_application

from chat.asgi import with_clerk

application = with_clerk(get_asgi_application())
