"""Where a webhook may lead."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

import httpx2
from django.conf import settings
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.outbound.addresses import may_connect


def private_networks() -> list[IPv4Network | IPv6Network]:
    return [ip_network(each) for each in settings.SHOP_WEBHOOK_NETWORKS]


def check(link: str) -> None:
    """Refuse what shows without a look-up. Where a name leads is judged at each try."""
    try:
        url = httpx2.URL(link)
        is_link = (
            url.scheme in ("http", "https") and urlsplit(link).hostname and (url.port or 0) < 2**16
        )
    except (httpx2.InvalidURL, ValueError):
        is_link = False
    if not is_link or url.userinfo or any(each.isspace() for each in link):
        message = _("Give an address such as https://example.com/hook, with no password in it.")
        raise Invalid("not_a_link", message, field="url")
    networks, port = private_networks(), url.port or 443
    try:
        address = ip_address(url.host)
    except ValueError:
        may_be_private = bool(networks)
        may_be_public = port == 443 and "." in url.host
    else:
        may_be_private = any(address in network for network in networks)
        may_be_public = port == 443 and may_connect(url.host, port)
    if may_be_private:
        return
    if not may_be_public:
        message = _(
            "Give a public address, with no port. For one in your own network, list that network "
            "in the server's SHOP_WEBHOOK_NETWORKS."
        )
        raise Invalid("not_public", message, field="url")
    if url.scheme != "https":
        message = _("Give an https:// address, so that nobody on the way can read your orders.")
        raise Invalid("not_https", message, field="url")
