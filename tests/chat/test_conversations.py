import uuid
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from agentcore.jsontext import size
from chat import conversations
from chat.conf import config
from chat.models import Conversation

pytestmark = pytest.mark.django_db


def test_a_lease_has_one_holder_until_it_lapses():
    conversation, mine, theirs = Conversation.objects.create(), uuid.uuid4(), uuid.uuid4()
    assert conversations.hold(conversation, mine)
    conversations.release(conversation, theirs)
    assert not conversations.hold(conversation, theirs)
    Conversation.objects.update(lease_ends=timezone.now())
    assert conversations.hold(conversation, theirs)
    assert not conversations.hold(conversation, mine)


def test_only_the_end_of_a_long_history_is_loaded(django_assert_num_queries):
    conversation = Conversation.objects.create()
    for turn in range(1, 201):
        conversations.remember(conversation, turn, {"role": "user", "text": "", "turn": turn})
    with django_assert_num_queries(2):
        assert [m["turn"] for m in conversations.recall(conversation)] == [*range(181, 201)]


@pytest.mark.postgres
def test_a_frame_is_stored_exactly():
    conversation, frame = Conversation.objects.create(), {"type": "\0", "a": [1.0, 10**30]}
    conversations.record(conversation, frame)
    assert repr(conversation.entries.get().frame) == repr(frame)


def test_a_transcript_keeps_its_end_within_its_bytes_and_the_history_follows(settings):
    settings.CLERK = {"LIMITS": {"TRANSCRIPT_BYTES": 20_000}}
    conversation = Conversation.objects.create()
    for turn in range(1, 201):
        conversations.remember(conversation, turn, {"role": "user", "text": "", "turn": turn})
        conversations.record(conversation, {"type": "said", "text": "é" * 7 * turn, "n": turn})
        assert sum(size(entry.frame) for entry in conversation.entries.all()) <= 20_000
    kept = [frame["n"] for frame in conversations.transcript(conversation)]
    assert kept == [*range(kept[0], 201)]
    assert len(kept) >= 5
    assert 20 <= conversation.memories.count() < 30


def test_a_huge_card_is_shown_and_not_kept(settings):
    settings.CLERK = {"LIMITS": {"CARD_BYTES": 1_000}}
    conversation, frame = Conversation.objects.create(), {"type": "form", "html": "é" * 501}
    assert conversations.record(conversation, frame)["html"] == frame["html"]
    assert "too large to keep" in conversations.transcript(conversation)[0]["html"]


def test_old_and_unused_conversations_are_purged():
    def aged(days, title):
        then = timezone.now() - timedelta(days=days)
        return Conversation.objects.create(title=title, updated=then, opened=then)

    kept = {aged(89, "Hello"), aged(0, "")}
    aged(91, "Hello")
    aged(2, "")
    assert conversations.purge_expired() == 2
    assert set(Conversation.objects.all()) == kept


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"PATH": []}, "PATH"),
        ({"PATHS": "/api/"}, "must be a list"),
        ({"LIMITS": {"TOKENS": 1}}, "TOKENS"),
        ({"LIMITS": {"GUEST_SHARE": 0.9}}, "less than 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(settings, given, named):
    settings.CLERK = given
    with pytest.raises(ImproperlyConfigured, match=named):
        config()
