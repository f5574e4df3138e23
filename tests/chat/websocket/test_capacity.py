import contextlib
import resource

import pytest
from websockets.exceptions import InvalidStatus

from chat.core.errors import TooFast
from chat.websocket import capacity


@pytest.fixture(autouse=True)
def nothing_logged(monkeypatch):
    monkeypatch.setattr(capacity, "_logged", {})


def refused(connect, *who, **options):
    with pytest.raises(InvalidStatus, match="403"):
        connect(*who, **options)
    return True


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "192.0.2.1", "192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"),
    ],
)
def test_guests_sockets_are_capped_by_address_with_a_line_in_the_log(
    connect, person, server, limits, caplog, first, same, other
):
    limits(GUEST_SOCKETS=1)
    held = [connect(address=first)]
    assert refused(connect, address=same)
    assert refused(connect, address=same)
    assert caplog.text.count("GUEST_SOCKETS") == 1
    held += [connect(address=other), connect(person(), address=same)]
    for chat in held:
        chat.close()
    server.wait_until_idle()
    assert connect(address=same).ready


def test_accounts_and_sockets_that_wait_for_a_token_are_no_way_round_it(connect, person, limits):
    limits(USER_SOCKETS=1, ADDRESS_SOCKETS=3)
    ann = person()
    connect(ann, address="192.0.2.2")
    assert refused(connect, ann, address="192.0.2.3")
    connect(person("bob")), connect(person("cy")), connect(auth="frame", ready=False)
    assert refused(connect, person("di"))
    assert refused(connect, auth="frame", ready=False)


def test_sockets_leave_files_for_the_site_and_room_for_other_networks(limits, monkeypatch):
    limits()
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 1024))
    with contextlib.ExitStack() as held:

        def opened(addresses):
            count = 0
            for address in addresses:
                with contextlib.suppress(TooFast):
                    held.enter_context(capacity.place_for(address))
                    count += 1
            return count

        one_network = opened(f"2001:db8:0:{n:x}::1" for n in range(986))
        others = opened(f"10.0.{n // 250}.{n % 250}" for n in range(986))
    assert (one_network, others) == (341, 341)
