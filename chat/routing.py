"""Mount these in a `URLRouter`. The consumer checks `Origin` and identity itself."""

from django.urls import path

from chat.websocket.consumer import ChatConsumer

websocket_urlpatterns = [path("ws/chat/", ChatConsumer.as_asgi())]
