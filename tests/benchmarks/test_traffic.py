"""What the clerk sends to a model, on the demo shop."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from agentcore import load_embedding_model
from benchmarks import conversations
from chat.core import runtime
from shop.accounts.models import User
from shop.demo import past, store
from shop.project.evaluation.visits import Visit

pytestmark = pytest.mark.django_db(transaction=True, reset_sequences=True)

SCRIPTS = {name: (user, script) for name, user, script in conversations.scripts()}


class Clerk:
    @property
    def toolbox(self):
        return runtime.site().toolbox

    @asynccontextmanager
    async def open(self, case, setup):
        def begin():
            return Visit.begin(
                User.objects.filter(email__startswith=f"{case.user}@").first(), setup
            )

        yield await runtime.records.run(begin)


@pytest.fixture
def measure():
    if load_embedding_model() is None:
        pytest.skip("The embedding model is not here. `python -m agentcore fetch` gets it.")
    store.load()
    return lambda user, script: asyncio.run(conversations.measure(Clerk(), user, script))


def test_a_search_is_one_small_request_and_the_right_tools_are_there(measure):
    costs = [measure("shopper", script) for script in conversations.searches()]
    sizes = [cost.requests[0].size for cost in costs if len(cost.requests) == 1]
    assert len(sizes) >= 8
    assert max(sizes) <= 8_000
    for cost in costs:
        assert {"handoff_create", "find_tools"} <= set(cost.requests[0].tools)
    assert "1-2 working days" in costs[0].requests[0].instructions

    lost = [["I lost the email with the link to my order"]]
    guest, customer = (measure(user, lost).requests[0].tools for user in ("guest", "shopper"))
    assert "orders_send_link" in guest
    assert not {"orders_send_link", "orders_open_link"} & set(customer)


def test_a_long_conversation_stays_small_and_mostly_repeats_itself(measure):
    past.load()
    cost = measure(*SCRIPTS["after-sales"])
    assert max(request.size for request in cost.turns[19]) <= 35_000
    assert cost.repeated >= 0.85
    assert cost.finds == 0
    idle = [words for words, *_ in SCRIPTS["after-sales"][1]].index("I'll think about it")
    assert cost.turns[idle][0].functions == cost.turns[idle - 1][-1].functions
