"""Which addresses the server may call at a stranger's word: those of the public internet."""

from ipaddress import IPv6Address, ip_address, ip_network

PORTS = (80, 443)

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
#: Not public, whatever this version of Python's `is_global` says.
_SPECIAL = [
    ip_network("168.63.129.16/32"),  # Azure's service for the machine itself
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # protocol assignments, among them Teredo tunnels
    ip_network("2002::/16"),  # 6to4 tunnels, which can lead to any IPv4 address
    ip_network("3fff::/20"),  # documentation
]


def is_public(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(str(ip_address(address.packed[-4:])))
        if address.scope_id or address not in _GLOBAL_UNICAST:
            return False
    special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not special


def may_connect(address: str, port: int) -> bool:
    return port in PORTS and is_public(address)
