"""What an action declares, how it is run, and the list of them all."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _

from shop.actions.inputs import Data, Input, Words
from shop.core import callouts
from shop.core.errors import ShopError
from shop.orders.changes import Actor, Change, changing
from shop.orders.models import Order
from shop.refunds.models import Return

#: In place of a permission: whoever placed the order, with an account or as a guest.
CUSTOMER = "customer"


class Action:
    """Something that a person does to a `row` of `model`. Its docstring describes it in the API."""

    model: type[Order | Return] = Order
    #: The operation's id, and the last part of its path.
    name: str
    route: str
    #: `CUSTOMER`, or the permission that a member of staff needs.
    permission: str
    inputs: Sequence[Input] = ()
    #: The service. It is given the `Change`, and the value of each input by its name.
    perform: Callable[..., object]

    title: Words
    intro: Words = ""
    #: The words on a card's button, and on the button that then approves it.
    review: Words = _("Review")
    confirm: Words = ""
    #: For the admin: whether its form has a preview, and "primary" or "danger" for its button.
    preview = True
    style = ""
    #: For the API: its title if that differs, its group, and how people ask the clerk for it.
    summary = ""
    tag = "orders"
    examples: Sequence[str] = ()
    #: The word, if any, that an order's `can` has while this is offered to its customer.
    can = ""
    #: Whether the return that it files gets the photos that were sent along, as in a chat.
    takes_photos = False

    def check(self, row: Any, /) -> None:
        """Raise `ShopError` if it cannot be done now. No surface then offers it or lets it run."""

    def is_relevant(self, row: Any, /) -> bool:
        """Whether it deserves a button. Unlike `check`, this refuses nobody."""
        return True

    def title_for(self, row: Any, /) -> Words:
        """The words on its button in the admin."""
        return self.title

    def explain(self, row: Any, /) -> Sequence[Words]:
        """Sentences to read before sending the form."""
        return [self.intro] if self.intro else []

    @property
    def is_for_staff(self) -> bool:
        return self.permission != CUSTOMER

    def is_offered(self, row: Any) -> bool:
        if not self.is_relevant(row):
            return False
        try:
            self.check(row)
        except ShopError:
            return False
        return all(each.can_ask(row) for each in self.inputs)

    def run(self, row: Order | Return, actor: Actor, data: Data, **mode: Any) -> Change:
        """Do it, with `data` as the API takes it. `mode` is `changing`'s `agreed` or `rehearse`."""
        if self.is_for_staff and not actor.may(self.permission):
            raise PermissionDenied
        order_id, *return_id = (row.order_id, row.pk) if isinstance(row, Return) else (row.pk,)

        def work() -> Change:
            with changing(order_id, actor, **mode) as change:
                # Read again, now that the order is locked.
                self.check(change.order.returns.get(pk=row.pk) if return_id else change.order)
                values = {each.name: each.value(change, data) for each in self.inputs}
                self.perform(change, *return_id, **values)
            return change

        return callouts.atomic(work)


class ReturnAction(Action):
    """For a return, an exchange or a withdrawal. `perform` is given its id after the `Change`."""

    model, tag = Return, "returns"


Declared = TypeVar("Declared", bound=type[Action])
_actions: dict[tuple[type, bool, str], Action] = {}


def register(declared: Declared) -> Declared:
    """Put an action on every surface. It takes the place of one with the same path."""
    action, needed = declared(), ("name", "route", "permission", "title", "perform")
    if missing := [name for name in needed if not hasattr(action, name)]:
        raise ImproperlyConfigured(f"The action {declared.__name__} needs: {', '.join(missing)}.")
    _actions[action.model, action.is_for_staff, action.route] = action
    return declared


def registered(model: type[Order | Return], *, staff: bool = False) -> list[Action]:
    """A customer's actions on that kind of row, or staff's, in the order of their buttons."""
    _discover()
    return [action for key, action in _actions.items() if key[:2] == (model, staff)]


def offered(row: Order | Return, can: Sequence[str], but: Sequence[str] = ()) -> list[Action]:
    """What its customer can do with it now. An order's `can` already answers for some."""
    known = [each for each in registered(type(row)) if each.route not in but]
    return [each for each in known if (each.can in can if each.can else each.is_offered(row))]


@cache
def _discover() -> None:
    autodiscover_modules("order_actions")
