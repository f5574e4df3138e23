from django.urls import path

from shop.assistants import endpoints, pages

urlpatterns = [
    path(".well-known/oauth-protected-resource", endpoints.protected_resource),
    path(".well-known/oauth-protected-resource/mcp", endpoints.protected_resource),
    path(".well-known/oauth-authorization-server", endpoints.authorization_server),
    path("oauth/register/", endpoints.register, name="oauth_register"),
    path("oauth/authorize/", pages.authorize, name="oauth_authorize"),
    path("oauth/token/", endpoints.token, name="oauth_token"),
    path("oauth/revoke/", endpoints.revoke, name="oauth_revoke"),
    path("account/assistants/", pages.connected, name="assistants"),
    path("account/assistants/<int:pk>/delete/", pages.disconnect, name="disconnect_assistant"),
]
