"""What pictures do not use. The rest is in tests/shop/sales/pictures/test_fetching.py."""

from dataclasses import replace
from ipaddress import ip_network

import pytest

from shop.core.errors import Invalid
from shop.core.outbound.sending import Request, send
from tests.loopback import Loopback


class Echo(Loopback):
    def handle(self, request, body):
        request.answer(307, body, {"Location": "/elsewhere"})


def test_a_named_private_network_is_reached_and_a_redirect_is_only_followed_if_asked():
    with Echo() as server:
        request = Request(server.origin, {}, seconds=10, most_bytes=4, method="POST", body=b"hello")
        with pytest.raises(Invalid, match="public address"):
            send(replace(request, private=[ip_network("10.0.0.0/8")]))
        reply = send(replace(request, private=[ip_network("127.0.0.1")]))
    assert (reply.status, reply.body, reply.is_cut) == (307, b"hell", True)
