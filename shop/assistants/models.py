"""The library's models, as this app's own: one migration makes them, where it has over twenty."""

from hashlib import sha256

from django.db import models
from django.utils.crypto import constant_time_compare
from oauth2_provider import models as library

from shop.assistants import addresses

READ, WRITE, OFFLINE = "read", "write", "offline_access"


def digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Client(library.AbstractApplication):
    """An assistant. Anyone can make one, so all that it says of itself is only a claim."""

    # A digest. The secret is long and random, and a password's slow hash would only cost CPU.
    client_secret = models.CharField(max_length=64, blank=True)
    last_allowed = models.DateTimeField(null=True, blank=True)

    class Meta:
        default_permissions = ()

    def redirect_uri_allowed(self, uri: str) -> bool:
        return addresses.is_safe_return(uri) and super().redirect_uri_allowed(uri)

    def accepts(self, secret: str) -> bool:
        is_public = self.client_type == self.CLIENT_PUBLIC
        return is_public or constant_time_compare(digest(secret), self.client_secret)


class Grant(library.AbstractGrant):
    class Meta:
        default_permissions = ()


class AccessToken(library.AbstractAccessToken):
    class Meta:
        default_permissions = ()

    @property
    def read_only(self) -> bool:
        return not self.allow_scopes([WRITE])


class RefreshToken(library.AbstractRefreshToken):
    class Meta(library.AbstractRefreshToken.Meta):
        default_permissions = ()


class IDToken(library.AbstractIDToken):
    """Never issued, but the library needs the table."""

    class Meta:
        default_permissions = ()


class DeviceGrant(library.AbstractDeviceGrant):
    """Never issued, but the library needs the table."""

    class Meta:
        default_permissions = ()
