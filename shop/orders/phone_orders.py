"""An order that staff take for a customer, who is then sent a link to pay.

Its items pass through a cart of their own, so that all the checkout's rules hold for it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import coupons, gift_cards
from shop.carts import services as carts
from shop.core import money
from shop.core.errors import Invalid, NotFound, ShopError
from shop.jobs import services as jobs
from shop.orders import checkout, closing, customers, funds
from shop.orders.attribution import Attribution
from shop.orders.changes import Actor, Change
from shop.orders.checkout import Choices, Quote
from shop.orders.models import GuestAccess, Order

PERMISSION = "orders.add_order"


@dataclass(frozen=True)
class PhoneOrder:
    #: Quantities, by variant id.
    items: Mapping[int, int]
    #: An account's id. Without one, `email` says who it is for.
    customer: int | None = None
    email: str = ""
    #: By default, where their orders usually go.
    new_address: Mapping[str, str] | None = None
    billing_address: Mapping[str, str] | None = None
    coupons: Sequence[str] = ()
    shipping_method: int | None = None


@dataclass(frozen=True)
class _Caller(Shopper):
    """The customer, with a cart that is not their own."""

    served_by: int = 0

    @property
    def key(self) -> str:
        return f"staff:{self.served_by}"

    @property
    def origin(self) -> str:
        return self.key


def quote(by: User, wanted: PhoneOrder) -> Quote:
    """Call it in `callouts.atomic`."""
    with _at_the_checkout(by, wanted) as (_caller, terms):
        return terms


def place(by: User, wanted: PhoneOrder) -> Change:
    """Place it unpaid. Call it in `callouts.atomic`, and roll that back for a preview."""
    with _at_the_checkout(by, wanted) as (caller, terms):
        checkout.require_ready(terms)
        via = Attribution(Order.Channel.STAFF)
        change = checkout.open_order(caller, terms, via, Actor.staff(by))
        GuestAccess.objects.filter(holder=caller.key).delete()
    order = change.order
    whose = _("For the account of %s.") if order.customer else _("For %s, as a guest.")
    change.staff_notes.append(whose % order.email)
    where = {"method": order.shipping_name, "address": ", ".join(order.postal_lines())}
    goes = _("To collect: %(method)s.") if order.pickup else _("Goes to: %(address)s (%(method)s).")
    change.note(goes % where, mailed="")
    for code, saving in order.named_savings:
        names = {"code": code, "sum": money.display(saving)}
        change.note(_("%(code)s saves %(sum)s.") % names, mailed="")
    if order.due:
        funds.ask_by_link(change)
        jobs.schedule(closing.expire, order.pk, at=order.expires)
    funds.balance(change)
    change.finish()
    return change


def account_for(pk: int | None, email: str) -> User | None:
    """Anyone can sign up with an address, so an email leads only to the account that proved it."""
    if pk is None:
        account = customers.holder(email)
        return account if account and email in emails.verified(account) else None
    if not (account := User.objects.filter(pk=pk).first()):
        raise NotFound(_("No customer has that id. Look it up in the list."), field="customer")
    if email and not emails.belongs_to(account, email):
        raise Invalid("invalid", _("That email is not this account's."), field="email")
    return account


@contextmanager
def _at_the_checkout(by: User, wanted: PhoneOrder) -> Iterator[tuple[Shopper, Quote]]:
    email = wanted.email.strip().lower()
    if not (email or wanted.customer):
        raise Invalid("required", _("Say who it is for: a customer, or an email."), field="email")
    if not wanted.items:
        raise Invalid("required", _("Add at least one item."), field="items")
    account = account_for(wanted.customer, email)
    if account and not account.is_active:
        raise ShopError("blocked", _("That account is blocked or closed."), field="email")
    caller = _Caller(account, served_by=by.pk)
    cart = carts.lock(caller)
    for variant, quantity in wanted.items.items():
        carts.add(caller, variant, quantity)
    if wanted.coupons:
        coupons.apply(caller, wanted.coupons)
        gift_cards.lock(carts.lock(caller))
    address = wanted.new_address
    if not address and (usual := customers.usual_address(account, email)):
        address = usual.postal()
    choices = Choices(
        new_address=address,
        billing_address=wanted.billing_address,
        email=email,
        shipping_method=wanted.shipping_method,
    )
    yield caller, checkout.quote(caller, choices, lock=True)
    cart.delete()
