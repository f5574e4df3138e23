"""Each task as a conversation between the clerk and a simulated customer, judged on its end."""

import pickle
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from agentcore import Model, ModelError
from agentcore.evaluation import Case, Setup, Trial, Turn
from agentcore.evaluation.transcripts import exchange
from agentcore.evaluation.trials import LASTING_FAULTS
from benchmarks.tau2.customer import Customer
from benchmarks.tau2.rules import UNMATCHED, Refused, Rules, Unknown
from benchmarks.tau2.stage import Stage
from benchmarks.tau2.store import Store, differences
from benchmarks.tau2.tasks import Task
from chat.core import runtime
from shop.operations import audit
from shop.project.evaluation.visits import Visit

#: The customer's messages in one conversation.
MAX_TURNS = 30


async def play(
    store: Store, tasks: Sequence[Task], setup: Setup, customer: Model, repeat: int
) -> AsyncIterator[Trial]:
    on_a_thread = runtime.records.run
    stage, frozen = await on_a_thread(Stage, store), pickle.dumps(store)
    lasting = ""
    try:
        for task in tasks:
            case = Case(name=f"Task {task.id}", turns=(Turn(prompt=task.scenario or "-"),))
            expected = pickle.loads(frozen)
            unknown = _apply(task, expected)
            for number in range(1, repeat + 1):
                trial = Trial(case, setup, number)
                if reason := lasting or unknown:
                    trial.faults.append(f"Not run. {reason}")
                else:
                    user = await on_a_thread(stage.reset, task.customer)
                    visit = await on_a_thread(Visit.begin, user, setup)
                    fault = await _converse(trial, visit, customer, task.scenario)
                    lasting = trial.faults[0] if fault in LASTING_FAULTS else ""
                    trial.faults += await on_a_thread(_differences, expected, stage)
                yield trial
    finally:
        await on_a_thread(stage.close)


async def _converse(trial: Trial, visit: Visit, model: Model, scenario: str) -> str:
    """Gives the kind of a model's failure, if one ended the conversation."""
    customer = Customer(model, scenario, visit.frames)
    visit.approves = customer.approves
    try:
        while not visit.is_with_staff and (words := await customer.speak()):
            if len(trial.exchanges) == MAX_TURNS:
                trial.faults.append(f"It had not ended after {MAX_TURNS} messages.")
                break
            trial.exchanges.append(said := await exchange(visit, words))
            if said.error:
                trial.faults.append(said.error)
                return said.ended
    except ModelError as error:
        trial.faults.append(str(error))
        return error.fault
    if not trial.exchanges:
        trial.faults.append("The customer left without a word.")
    return ""


def _apply(task: Task, store: Store) -> str:
    """Make `store` the task's right end state, or say why that cannot be worked out."""
    rules = Rules(store, task.customer)
    for action in task.actions:
        try:
            with suppress(Refused):
                if action.name not in UNMATCHED:
                    rules(action)
        except Unknown as error:
            return f"{action.name}: {error}"
    return ""


def _differences(expected: Store, stage: Stage) -> list[str]:
    found = stage.observe()
    # A model writes these in its own words. tau2's check of its database sees no handoff either.
    for store in (expected, found):
        store.handoffs.clear()
        for order in store.orders.values():
            order.cancel_reason = ""
    return [*differences(expected, found), *audit.faults()]
