"""Sending each task's listed actions through the chat, and judging what the shop made of them."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

from benchmarks.chat_socket import Chat, Server
from benchmarks.tau2.adapter import Adapter, Broken, Declined
from benchmarks.tau2.rules import UNMATCHED, Refused, Rules, Unknown
from benchmarks.tau2.stage import Stage
from benchmarks.tau2.store import Store, differences
from benchmarks.tau2.tasks import Action, Task
from shop.accounts import tokens
from shop.jobs import services as jobs
from shop.operations import audit
from shop.project.asgi import site


def replay(store: Store, tasks: Sequence[Task]) -> Iterator[tuple[Task, list[str]]]:
    """Each task with its faults. One with none has passed."""
    frozen = pickle.dumps(store)  # thaws ten times as fast as `deepcopy` copies
    with closing(Stage(store)) as stage, ExitStack() as stack:
        server = Server(site)
        stack.callback(server.stop)
        for task in tasks:
            expected = pickle.loads(frozen)
            rules = Rules(expected, task.customer)
            token = tokens.issue(stage.reset(task.customer), "tau2")
            with closing(Chat(server.url, {"Authorization": f"Bearer {token}"})) as chat:
                shop = Adapter(chat, store, stage.ids, task.customer)
                faults = [
                    f"{action.name}: {fault}"
                    for action in task.actions
                    if action.name not in UNMATCHED and (fault := _play(action, rules, shop))
                ]
            server.wait_until_idle()
            jobs.sweep()
            yield task, [*faults, *differences(expected, stage.observe()), *audit.faults()]


def _play(action: Action, rules: Rules, shop: Adapter) -> str | None:
    """The shop must do what tau2 does, and refuse what tau2 refuses."""
    refusal = None
    try:
        rules(action)
    except Refused as reason:
        refusal = reason
    except Unknown as error:
        return f"not sent: {error}"
    try:
        shop(action)
    except Declined as reason:
        return None if refusal else f"the shop refused: {reason}"
    except Broken as error:
        return f"the shop failed: {error}"
    return f"the shop did it, but tau2 refuses: {refusal}" if refusal else None
