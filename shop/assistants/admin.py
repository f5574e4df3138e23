"""The library's pages would let staff write a token in a customer's name."""

import oauth2_provider.admin  # noqa: F401
from django.contrib import admin

from shop.assistants.models import AccessToken, Client, Grant, IDToken, RefreshToken

admin.site.unregister([AccessToken, Client, Grant, IDToken, RefreshToken])
