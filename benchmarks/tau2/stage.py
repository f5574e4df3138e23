"""A shop that holds tau2's store, and that can be put back as it was for each task."""

from benchmarks.tau2 import loading
from benchmarks.tau2.observing import Observer
from benchmarks.tau2.store import Store
from shop.accounts.models import User
from shop.core import database
from shop.project.evaluation.throwaway import Snapshot


class Stage:
    """Make it inside `throwaway_shop`, and close it before that ends."""

    def __init__(self, store: Store) -> None:
        database.prepare()
        self.ids = loading.load(store)
        self.observe = Observer(store, self.ids)
        self._snapshot = Snapshot()

    def close(self) -> None:
        self._snapshot.close()

    def reset(self, customer: str) -> User:
        """Put the shop back as it was at the start, and give the customer's account."""
        self._snapshot.restore()
        return User.objects.get(pk=self.ids.customers[customer])
