"""Staff's actions on orders and returns, as the admin's buttons."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from shop.accounts.models import User
from shop.actions import Action, registered
from shop.actions.inputs import Data, NewAddress
from shop.actions.lines import ItemsForm
from shop.core.admin_actions import ActionForm, RowAction
from shop.orders.admin import OrderAdmin
from shop.orders.changes import Actor
from shop.orders.models import Order
from shop.refunds.admin import ReturnAdmin
from shop.refunds.models import Return


class InputsForm(ItemsForm, ActionForm):
    def __init__(self, action: Action, row: Any, data: Any = None) -> None:
        self.action = action
        super().__init__(row, data)

    def prepare(self) -> None:
        for each in self.action.inputs:
            self.fields |= each.form_fields(self.row)
            if isinstance(each, NewAddress):
                self.merge(self.row)

    def explain(self) -> Sequence[Any]:
        return self.action.explain(self.row)


def _perform(action: Action, row: Any, cleaned: Data, by: User) -> list[str]:
    data = {name: x for each in action.inputs for name, x in each.read(row, cleaned).items()}
    return action.run(row, Actor.staff(by), data).summary


def button(action: Action) -> RowAction:
    return RowAction(
        action.route,
        action.title,
        action.permission,
        partial(_perform, action),
        partial(InputsForm, action) if action.inputs or action.preview else None,
        when=action.is_offered,
        preview=action.preview,
        style=action.style,
        title_for=action.title_for,
    )


for _owner, _model in ((OrderAdmin, Order), (ReturnAdmin, Return)):
    _owner.row_actions = [*map(button, registered(_model, staff=True)), *_owner.row_actions]
