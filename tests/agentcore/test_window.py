import itertools
import json

from hypothesis import given
from hypothesis import strategies as st

from agentcore import History, Limits
from agentcore.models import chat
from agentcore.models.dialects import DIALECTS
from agentcore.models.wire import Prompt
from agentcore.window import window
from tests.agentcore.notebook import agent_for, collect
from tests.provider_rules import check_messages
from tests.scripted_model import call


def conversation(turns):
    """Each turn is a list of replies, and each reply a list of its results' lengths."""
    messages = []
    for turn, replies in enumerate(turns, 1):
        messages.append({"role": "user", "text": f"Turn {turn}", "turn": turn, "context": "/page"})
        for step, lengths in enumerate(replies):
            calls = [
                {"id": f"{turn}-{step}-{n}", "name": "find", "arguments": "{}"}
                for n in range(len(lengths))
            ]
            messages.append({"role": "assistant", "text": "", "calls": calls})
            for made, length in zip(calls, lengths, strict=True):
                messages.append(
                    {"role": "result", "id": made["id"], "ok": True, "content": "x" * length}
                )
    return messages


def on_the_wire(messages):
    return chat.body(Prompt("", messages), "m", DIALECTS["local"], 1)["messages"]


TURNS = st.lists(
    st.lists(st.lists(st.integers(0, 3000), min_size=1, max_size=3), max_size=3),
    min_size=1,
    max_size=12,
)


@given(TURNS, st.integers(1, 10), st.integers(0, 20_000), st.integers(0, 10))
def test_a_call_and_its_result_are_kept_or_dropped_together(turns, count, limit, lost):
    messages = conversation([*turns, []])[: -1 if turns[-1] else None]
    latest = max(n for n, m in enumerate(messages) if m["role"] == "user")
    kept = window(messages[min(lost, latest) :], turns=count, limit=limit)
    check_messages(on_the_wire(kept), "local")
    assert any(m.get("text", "").startswith(messages[latest]["text"]) for m in kept)
    assert kept[0]["text"].endswith("<context>/page</context>")


def test_old_results_go_before_old_words_and_the_latest_result_stays_whole():
    kept = window(conversation([[[5000]]] * 10), turns=20, limit=16_000)
    lengths = [len(m["content"]) for m in kept if m["role"] == "result"]
    assert (len(lengths), lengths[-2:], max(lengths[:8]) < 300) == (10, [5000, 5000], True)
    assert len(json.dumps(on_the_wire(kept))) < 16_500


def test_turns_leave_in_strides_so_that_most_requests_extend_the_last():
    messages = conversation([[]] * 60)
    starts = [window(messages[:end], turns=20, limit=10**6)[0]["turn"] for end in range(1, 61)]
    assert sorted(set(starts)) == list(range(1, 42, 4))
    assert all(17 <= end - start + 1 <= 20 for end, start in enumerate(starts, 1) if end >= 20)


async def test_turn_200_sends_no_more_than_turn_20(server, notebook):
    server.always = lambda seen: "Found." if seen.results else call("find")
    for turn in (20, 200):
        history = History(conversation([[[500]]] * (turn - 1)))
        await collect(agent_for(notebook, server, history=history, limits=Limits()).run("Go"))
    assert server.requests[3].size <= 1.05 * server.requests[1].size


def test_older_results_leave_in_strides_too():
    messages, windows = conversation([[[2000]]] * 20), []
    for end in range(3, 61, 3):
        windows.append(window(messages[:end], turns=20, limit=10**6, older=12_000))
    rewritten = [b for a, b in itertools.pairwise(windows) if b[: len(a)] != a]
    assert 0 < len(rewritten) <= 5
    assert len(json.dumps(on_the_wire(windows[-1]))) < 12_000 + 2 * 2_500
