"""A Django REST framework site as tools, called in-process as one of its users."""

from agentcore.drf.caller import Caller
from agentcore.drf.handler import TurnedAway, look, send, sender
from agentcore.drf.identity import IdentityChanged, authenticated, guest_mark, identity_of, still_is
from agentcore.drf.pool import Pool, keeping_its_place
from agentcore.drf.site import Site

__all__ = [
    "Caller",
    "IdentityChanged",
    "Pool",
    "Site",
    "TurnedAway",
    "authenticated",
    "guest_mark",
    "identity_of",
    "keeping_its_place",
    "look",
    "send",
    "sender",
    "still_is",
]
