"""Keeping redirects, and following them."""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.redirects import pages, platforms
from shop.redirects.addresses import LONGEST, Address
from shop.redirects.models import Redirect

MOST_STEPS = 20
MOST_PARAMETERS = 50


def destination(gone: Address) -> Address | None:
    """Where an address with no page leads, at the end of any chain. None for a loop."""
    if not _is_plausible(gone):
        return None
    # A route that takes the path as it is, such as that of uploads, has given its answer.
    lacks_slash = not (gone.path.endswith("/") or pages.exists(gone))
    if lacks_slash and pages.exists(slashed := replace(gone, path=f"{gone.path}/")):
        return slashed
    address, written = gone, None
    for _step in range(MOST_STEPS):
        redirect, following = _stored(address) or (None, platforms.equivalent(address))
        if following is None or following == address:
            # Staff may point at a page that is yet to come. A draft's handle must not show.
            return written
        if end := following if following.site else pages.at(following):
            return end
        address = following
        if redirect and not redirect.is_automatic:
            written = following
    return None


def moved(old: str, new: str) -> None:
    """A page has another path now."""
    source, key = Address(old).key, Address(new).key
    automatic = Redirect.objects.filter(is_automatic=True)
    automatic.filter(source=key).delete()
    # Another page may take the old path, and must not get this one's earlier links with it.
    automatic.filter(target=old).update(target=new)
    if source != key:
        Redirect.objects.update_or_create(
            source=source, defaults={"target": new, "is_automatic": True}
        )


def check_chain(source: str, target: str, target_of: Callable[[str], str | None]) -> None:
    """Refuse a redirect that would lead no visitor anywhere."""
    chain = [Address.of(target)]
    while not chain[-1].site and chain[-1].key != source and len(chain) < MOST_STEPS // 2:
        if (following := target_of(chain[-1].key)) is None:
            return
        chain.append(Address.of(following))
    if not any(each.site or pages.at(each) for each in chain):
        message = _("It leads back to itself, or through over %d redirects. Give the last page.")
        raise Invalid("redirect_loop", message % (MOST_STEPS // 2), field="target")


def leads_somewhere(target: str, target_of: Callable[[str], str | None]) -> bool:
    """Whether a visitor who is sent there ends at a page, or at another site."""
    address: Address | None = Address.of(target)
    for _step in range(MOST_STEPS):
        if address is None:
            break
        if address.site or pages.at(address):
            return True
        following = target_of(address.key)
        address = platforms.equivalent(address) if following is None else Address.of(following)
    return False


def _is_plausible(address: Address) -> bool:
    text = unquote(str(address))
    return text.isprintable() and len(text) <= 2 * LONGEST and len(address.query) <= MOST_PARAMETERS


def _stored(address: Address) -> tuple[Redirect, Address] | None:
    """A redirect for all of the parameters wins over one for one of them, and then for none."""
    choices = [address.asks, *((pair,) for pair in address.asks), ()]
    keys = [replace(address, query=query).key for query in choices]
    found = Redirect.objects.in_bulk(keys, field_name="source")
    for key, used in zip(keys, choices, strict=True):
        if redirect := found.get(key):
            rest = tuple(pair for pair in address.query if pair not in used)
            return redirect, Address.of(redirect.target).keeping(rest)
    return None
