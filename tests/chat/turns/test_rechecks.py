import asyncio

import pytest
from django.test import Client

from agentcore.drf import Caller, IdentityChanged
from chat import conversations
from chat.core.errors import Gone
from chat.models import Conversation
from chat.turns import admission, rechecks
from chat.turns.session import ChatSession

pytestmark = pytest.mark.django_db(transaction=True)


def signed_in(user):
    (browser := Client()).force_login(user)
    caller = Caller(cookies={name: each.value for name, each in browser.cookies.items()})
    visitor = admission.identify(caller, starting=True)
    return browser, ChatSession(caller, visitor, conversations.start(visitor))


def test_turns_that_check_together_share_a_query_and_each_hears_only_its_own_news(
    person, monkeypatch
):
    ann, bob = person(), person("bob")
    browsers, sessions = zip(*(signed_in(ann) for _ in range(6)), strict=True)
    rows = [conversations.row(each.conversation) for each in sessions]
    browsers[1].logout()
    rows[2].delete()
    rows[3].update(user=bob)
    rows[5].update(handler=Conversation.Handler.STAFF)

    sizes, reloaded = [], conversations.reloaded
    monkeypatch.setattr(rechecks, "TOGETHER", 4)
    monkeypatch.setattr(
        conversations, "reloaded", lambda known: sizes.append(len(known)) or reloaded(known)
    )

    async def check():
        checks = [asyncio.create_task(rechecks.refresh(each)) for each in sessions]
        await asyncio.sleep(0)
        checks[0].cancel()
        return await asyncio.gather(*checks[1:], return_exceptions=True)

    faults = [each and type(each) for each in asyncio.run(check())]
    assert faults == [IdentityChanged, Gone, Gone, None, None]
    assert [each.conversation.handler for each in sessions[4:]] == ["clerk", "staff"]
    assert sorted(sizes) == [2, 4]
