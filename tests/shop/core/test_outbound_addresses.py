"""Verdicts only: nothing here opens a socket."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.core.outbound import sending
from shop.core.outbound.addresses import is_public, may_connect


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.9.9.9",
        "0.0.0.0",
        "0.1.2.3",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "100.64.0.1",
        "100.100.100.200",
        "168.63.129.16",
        "192.0.0.192",
        "192.0.2.1",
        "192.88.99.1",
        "198.18.0.1",
        "224.0.0.1",
        "240.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "::ffff:127.0.0.1",
        "::127.0.0.1",
        "fe80::1",
        "fec0::1",
        "fd00:ec2::254",
        "ff0e::1",
        "64:ff9b::a00:1",
        "64:ff9b:1::1",
        "2002:7f00:1::",
        "2001::1",
        "2001:db8::1",
        "3fff::1",
        "2600::1%eth0",
        "2130706433",
        "0x7f.1",
        "127.1",
        "localhost",
    ],
)
def test_what_is_not_the_public_internet_is_refused(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["23.227.38.65", "172.32.0.1", "2600::1", "64:ff9b::1701:101"])
def test_a_public_address_is_allowed_on_the_web_ports_only(address):
    assert [may_connect(address, port) for port in (80, 443, 22, 6379)] == [
        True,
        True,
        False,
        False,
    ]


@given(st.integers(0, 2**32 - 1).map(IPv4Address))
def test_wrapping_an_address_in_ipv6_never_makes_it_public(address):
    high, low = divmod(int(address), 2**16)
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{high:x}:{low:x}::"):
        assert is_public(wrapped) <= is_public(str(address))


def test_nothing_is_let_through_by_default():
    assert not sending.ALLOWED_IN_TESTS
