import asyncio

from shop.operations.backends.layer import LocalLayer


async def joined(layer, *groups):
    channel = await layer.new_channel()
    for group in groups:
        await layer.group_add(group, channel)
    return channel


def test_a_group_message_reaches_each_member_that_has_room_and_nobody_else():
    async def talk():
        layer = LocalLayer(capacity=1)
        full, member, left = [await joined(layer, "a") for _ in range(3)]
        await layer.group_discard("a", left)
        await layer.send(full, {"type": "earlier"})
        await layer.group_send("a", {"type": "news"})
        await layer.send(left, {"type": "later"})
        return [(await layer.receive(each))["type"] for each in (full, member, left)]

    assert asyncio.run(talk()) == ["earlier", "news", "later"]


def test_a_socket_that_crashes_with_messages_unread_leaves_nothing_behind():
    layer = LocalLayer()

    async def socket():
        await joined(layer, "a", "b")
        await layer.group_send("a", {"type": "news"})
        raise ConnectionError

    async def serve():
        [crash] = await asyncio.gather(socket(), return_exceptions=True)
        assert isinstance(crash, ConnectionError)
        await layer.group_send("b", {"type": "news"})

    asyncio.run(serve())
    assert (layer.channels, layer.groups) == ({}, {})
