"""The demo shop's clerk as the subject of an evaluation. Import it inside `throwaway_shop`."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.db import transaction

from agentcore.evaluation import Case, Session, Setup
from chat.core import runtime
from shop.accounts.models import User
from shop.core import database
from shop.demo import past, store
from shop.project.evaluation.throwaway import Snapshot
from shop.project.evaluation.visits import Visit
from shop.sales.search import vectors

GUESTS = ("guest", "anonymous")
ROLES = {"": store.SHOPPER, "customer": store.SHOPPER, "staff": store.OWNER, "admin": store.OWNER}


class DemoClerk:
    def __init__(self) -> None:
        self.toolbox = runtime.site().toolbox
        # Embedding the tools leaves Python free to load the shop meanwhile.
        threading.Thread(target=self.toolbox.warm).start()
        database.prepare()
        with transaction.atomic():
            store.load()
            past.load()
        # Before the snapshot, or each trial would search by words alone, and then make them anew.
        while vectors.make_some():
            pass
        self._emails = list(User.objects.order_by("pk").values_list("email", flat=True))
        self._snapshot = Snapshot()

    def close(self) -> None:
        self._snapshot.close()

    def user_fault(self, user: str) -> str | None:
        if user.lower() in GUESTS or _email(user) in self._emails:
            return None
        return f'The demo shop has no user "{user}". Use guest, {", ".join(self._emails)}.'

    @asynccontextmanager
    async def open(self, case: Case, setup: Setup) -> AsyncIterator[Session]:
        yield await runtime.records.run(self._begin, case, setup)

    def _begin(self, case: Case, setup: Setup) -> Visit:
        self._snapshot.restore()
        user = None if case.user.lower() in GUESTS else User.objects.get(email=_email(case.user))
        # Staff chat in the admin, unless the case is all about a customer's tools.
        kinds = {runtime.is_for_staff(self.toolbox[name]) for name, _key in case.tool_names()}
        return Visit.begin(user, setup, for_staff=bool(user and user.is_staff) and kinds != {False})


def _email(user: str) -> str:
    name = ROLES.get(user.lower(), user.lower())
    return name if "@" in name else f"{name}@example.com"
