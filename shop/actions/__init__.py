"""What can be done to an order or a return. Each action is declared once, and the two APIs, the
order's page, its card and the admin each lay it out."""

from shop.actions import cash, customers, decisions, fulfilment, support  # noqa: F401
from shop.actions.base import CUSTOMER, Action, ReturnAction, offered, register, registered

__all__ = ["CUSTOMER", "Action", "ReturnAction", "offered", "register", "registered"]
