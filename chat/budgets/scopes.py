"""Whom a limit is counted for.

Each limit is a chain of scopes from the person out to the site. Guests together have one share
of the site's allowance and new accounts another, so that whatever strangers do, with however many
addresses and accounts, the rest is left for known customers.
"""

from chat.conf import config
from chat.core.visitors import Visitor


def caps_for(visitor: Visitor, *, user: int, guest: int, site: int) -> dict[str, float]:
    limits = config().limits
    if visitor.standing == "guest":
        return {
            f"guests at {visitor.address}": guest,
            "all guests": site * limits.guest_share,
            "site": site,
        }
    if visitor.standing == "newcomer":
        return {
            f"user {visitor.user.pk}": user,
            f"newcomers at {visitor.address}": user * limits.newcomers_per_address,
            "all newcomers": site * limits.newcomer_share,
            "site": site,
        }
    return {f"user {visitor.user.pk}": user, "site": site}
