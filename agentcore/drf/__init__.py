"""A Django REST framework site as tools, called in-process as one of its users."""

from agentcore.drf.caller import Caller
from agentcore.drf.checks import schema_warnings
from agentcore.drf.handler import MiddlewareRefused, run_as_view, send, sender
from agentcore.drf.identity import (
    IdentityChanged,
    authenticated,
    guest_id,
    identity_of,
    require_identity,
)
from agentcore.drf.pool import Pool
from agentcore.drf.schema import load_extensions
from agentcore.drf.site import Site

__all__ = [
    "Caller",
    "IdentityChanged",
    "MiddlewareRefused",
    "Pool",
    "Site",
    "authenticated",
    "guest_id",
    "identity_of",
    "load_extensions",
    "require_identity",
    "run_as_view",
    "schema_warnings",
    "send",
    "sender",
]
