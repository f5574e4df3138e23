"""One change to one order: its locks, its history, its email and its preview.

    with changing(order.pk, Actor.customer(shopper)) as change:
        cancellations.cancel(change, "Ordered by mistake")

Rows are always locked in this order, which rules out deadlocks: the cart or the order, gift
cards, the customer's deposit, variants, coupons, the numbering of documents, the shop's own row.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.core import metadata, preview_etag
from shop.core.errors import Invalid, NotFound
from shop.core.rates import TooOften
from shop.deposits import services as deposits
from shop.giftcards import services as gift_cards
from shop.giftcards.models import GiftCard
from shop.orders import access, emails, holds, papers
from shop.orders.models import Event, Order, OrderLine, Parcel
from shop.orders.signals import OrderSignal

Key = TypeVar("Key")

CHANGES_A_DAY = 50
#: For an order that is a guest's, or unpaid.
UNPROVEN_CHANGES_A_DAY = 10

#: How many units of each line.
Units = dict[OrderLine, int]
#: Sent with each `change` to an order that was there already, once that is locked.
beginning = Signal()
#: Sent with each `change` just before its order is saved.
finishing = Signal()
#: Sent with each `change` once all of it is written, still in its transaction.
finished = Signal()


@dataclass(frozen=True)
class Actor:
    """Who makes a change. With no arguments, the shop itself."""

    role: Event.Role = Event.Role.SHOP
    user: User | None = None
    #: `Shopper.network`.
    network: str = ""

    @classmethod
    def customer(cls, shopper: Shopper) -> "Actor":
        return cls(Event.Role.CUSTOMER, shopper.user, shopper.network)

    @classmethod
    def staff(cls, user: User | None) -> "Actor":
        return cls(Event.Role.STAFF, user)

    @property
    def is_staff(self) -> bool:
        return self.role == Event.Role.STAFF

    def may(self, permission: str) -> bool:
        """Staff with no account are the shop's own code, such as a command."""
        return self.is_staff and (self.user is None or self.user.has_perm(permission))


@dataclass
class Change:
    order: Order
    actor: Actor
    #: What happened, a sentence each. They are the history, the email and the preview, so they
    #: name every amount and no id of a new row.
    steps: list[str] = field(default_factory=list)
    #: What is no concern of the customer's, such as stock. Only staff see these in the history.
    staff_notes: list[str] = field(default_factory=list)
    #: What staff wrote for each other.
    remarks: list[str] = field(default_factory=list)
    #: The customer is emailed if there is a subject.
    subject: str = ""
    #: How the email says a step, where that differs. Empty for one that it shows some other way.
    mailed: dict[str, str] = field(default_factory=dict)
    #: The name of the email's templates, after that of any signal.
    email: str = ""
    #: Those that the email is about.
    parcels: list[Parcel] = field(default_factory=list)
    #: Those that the email pictures, where it is about no parcel and is no receipt.
    pictured: Units = field(default_factory=dict)
    #: Whether the customer is being led to a gateway, to pay there now.
    is_paying_online: bool = False
    #: Each signal, with what its receivers are given beside the order.
    announced: list[tuple[OrderSignal, dict[str, Model]]] = field(default_factory=list)
    #: What receivers of `beginning` keep for later, each under a name of its own.
    before: dict[str, Any] = field(default_factory=dict)
    #: Whether what is due is paid through a link, and so never from a deposit or a saved card.
    by_link: bool = False

    @cached_property
    def lines(self) -> list[OrderLine]:
        return list(self.order.lines.all())

    @property
    def events(self) -> set[OrderSignal]:
        return {signal for signal, _more in self.announced}

    @property
    def goods(self) -> list[OrderLine]:
        return [line for line in self.lines if not line.fee]

    @property
    def to_ship(self) -> Units:
        return {line: line.to_ship for line in self.lines if line.to_ship}

    @property
    def standing_fees(self) -> Units:
        return {line: line.standing for line in self.lines if line.fee and line.standing}

    @property
    def summary(self) -> list[str]:
        """What is shown to whoever makes the change."""
        for_staff = [*self.staff_notes, *(_("Note: %s") % text for text in self.remarks)]
        return [*self.steps, *for_staff] if self.actor.is_staff else self.steps

    @property
    def fingerprint(self) -> str:
        return preview_etag.fingerprint([self.order.pk, self.order.total, self.summary])

    def note(self, step: str, subject: str = "", *, mailed: str | None = None) -> None:
        self.steps.append(step)
        if mailed is not None:
            self.mailed[step] = mailed
        self.subject = self.subject or subject

    def announce(self, signal: OrderSignal, **more: Model) -> None:
        self.announced.append((signal, more))
        signal.announce(self.order, **more)

    def line(self, pk: int) -> OrderLine:
        if line := next((each for each in self.lines if each.pk == pk), None):
            return line
        raise NotFound(_("This order has no line %s. Use the id of one of its lines.") % pk)

    def units(self, quantities: Mapping[int, int]) -> Units:
        """Lines, from their ids."""
        if any(quantity < 1 for quantity in quantities.values()):
            raise Invalid("quantity", _("Choose at least one unit of each line."))
        return {self.line(pk): quantity for pk, quantity in quantities.items()}

    def limit_repeats(self) -> None:
        """For what a customer can repeat without end, with an email each time.

        Paying, cancelling and withdrawing are never refused for this.
        """
        order = self.order
        if self.actor.role != Event.Role.CUSTOMER:
            return
        since = timezone.now() - timedelta(days=1)
        made = order.history.filter(role=Event.Role.CUSTOMER, created__gt=since)
        is_proven = order.customer_id and access.was_paid(order)
        most = CHANGES_A_DAY if is_proven else UNPROVEN_CHANGES_A_DAY
        if made.order_by().values("created").distinct().count() > most:
            raise TooOften(
                "throttled", _("That is a lot of changes for one day. Ask our staff to help.")
            )

    def replace_lines(self, lines: list[OrderLine]) -> None:
        self.order.lines.exclude(pk__in=[line.pk for line in lines if line.pk]).delete()
        for line in lines:
            line.save()
        self.lines = lines

    def save_counts(self) -> None:
        OrderLine.objects.bulk_update(self.lines, OrderLine.COUNTS)

    def finish(self) -> None:
        order, actor = self.order, self.actor
        finishing.send(Change, change=self)
        papers.review(order, self.lines)
        order.changed = timezone.now()
        order.save()
        # One time for all, by which a reader knows that they were one change.
        stamp = {"role": actor.role, "by": actor.user, "created": order.changed}
        Event.objects.bulk_create(
            Event(order=order, text=text, staff_only=staff_only, is_note=is_note, **stamp)
            for staff_only, is_note, texts in (
                (False, False, self.steps),
                (True, False, self.staff_notes),
                (True, True, self.remarks),
            )
            for text in texts
        )
        emails.tell(self)
        finished.send(Change, change=self)


@contextmanager
def changing(
    order_id: int, actor: Actor, *, agreed: str | None = None, rehearse: bool = False
) -> Iterator[Change]:
    """Change an order, all or nothing.

    With `rehearse` the change is made and then undone, which leaves its `steps` as a preview that
    cannot differ from the real thing. `agreed` is the `fingerprint` of such a preview.
    """
    with transaction.atomic():
        change = Change(lock(order_id), actor)
        if not rehearse:
            beginning.send(Change, change=change)
        with _watching(change) if actor.role == Event.Role.CUSTOMER else nullcontext():
            yield change
        preview_etag.require(agreed, change.fingerprint)
        if rehearse:
            transaction.set_rollback(True)
        else:
            change.finish()


@contextmanager
def _watching(change: Change) -> Iterator[None]:
    """Round a change that the customer makes."""
    order = change.order
    before = papers.contents(order, change.lines)
    with holds.watching(order):
        yield
    if papers.contents(order, change.lines) != before:
        order.changed_by_customer = timezone.now()


def lock(order_id: int) -> Order:
    order = Order.objects.select_for_update(no_key=True).filter(pk=order_id).first()
    if order is None:
        raise NotFound(_("There is no order %s. Check the number.") % order_id)
    if order.gift_cards:
        gift_cards.lock(GiftCard.objects.filter(pk__in=order.gift_cards))
    if order.customer_id:
        deposits.lock(order.customer_id)
    return order


def set_metadata(order_id: int, key: str, value: Any) -> None:
    """Keep an app's value with an order. None removes it."""
    with transaction.atomic():
        order = lock(order_id)
        order.metadata = metadata.updated(order.metadata, {key: value})
        order.changed = timezone.now()
        order.save(update_fields=["metadata", "changed"])


def summed(quantities: Iterable[tuple[Key, int]]) -> Counter[Key]:
    """Quantities added up by what they are of, such as a line or a variant."""
    sums: Counter[Key] = Counter()
    for key, quantity in quantities:
        sums[key] += quantity
    return sums


def by_variant(units: Mapping[OrderLine, int]) -> Counter[int]:
    """By the variant's id, and so without the fees."""
    return summed((line.variant_id, count) for line, count in units.items() if line.variant_id)


def listing(units: Mapping[OrderLine, int]) -> str:
    return ", ".join(f"{quantity} × {line}" for line, quantity in units.items())
