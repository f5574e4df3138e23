"""Everyone who buys from the shop, as staff see them: accounts, and guests by their email.

A guest has no row: their first order, or else past order, stands for them, until an account has
their address.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Sum

from shop.accounts import emails
from shop.accounts.models import Postal, User
from shop.core import text_search
from shop.core.money import Money
from shop.jobs import mail
from shop.orders.models import Order, PastOrder

ACCOUNT, GUEST = "account", "guest"


@dataclass
class Customer:
    #: The account's. None for a guest.
    id: int | None
    email: str
    #: For a guest, the one on their latest order.
    name: str
    is_active: bool
    #: For a guest, when they first ordered.
    date_joined: datetime
    orders: int = 0
    #: Paid, less refunds.
    spent: Money = 0
    last_order: int | None = None

    @property
    def kind(self) -> str:
        return ACCOUNT if self.id else GUEST

    @property
    def key(self) -> int | None:
        """With `kind`, it names them in an address, which an email is kept out of."""
        return self.id or self.last_order


class Listing:
    """Those with this email, or with these words in an email or a name, the newest first.

    Slice it for a page, which takes the same few queries whatever its size.
    """

    def __init__(self, text: str = "", kind: str = "") -> None:
        accounts, guests, past = User.objects.all(), _first_orders(), _first_past_orders()
        if account := holder(email := text.strip().lower()):
            accounts, guests, past = accounts.filter(pk=account.pk), guests.none(), past.none()
        elif email and any(rows.filter(email=email).exists() for rows in (guests, past)):
            # A whole email names one customer, though others may have it as a part.
            accounts = accounts.none()
            guests, past = guests.filter(email=email), past.filter(email=email)
        elif words := text_search.words_of(text):
            on_orders = Order.objects.filter(text_search.having(words, Order)).values("email")
            others = _verified().filter(email__in=on_orders).values("user")
            by_orders = User.objects.filter(Q(email__in=on_orders) | Q(pk__in=others)).values("pk")
            accounts = accounts.filter(text_search.having(words, User) | Q(pk__in=by_orders))
            guests = guests.filter(email__in=on_orders)
            # Its index of words has the items too.
            past = past.filter(*(Q(email__icontains=x) | Q(name__icontains=x) for x in words))
        self.accounts = accounts.none() if kind == GUEST else accounts
        self.guests = guests.none() if kind == ACCOUNT else guests
        self.past = past.none() if kind == ACCOUNT else past

    def __getitem__(self, page: slice) -> list[Customer]:
        columns = ("pk", "email", "name", "is_active", "date_joined")
        accounts = self.accounts.order_by("-date_joined", "-pk").values_list(*columns)
        found = [Customer(*row) for row in accounts[: page.stop]]
        for orders in (self.guests, self.past):
            rows = orders.order_by("-created", "-pk").values_list("email", "name", "created")
            if found and len(found) == page.stop:
                # Or a shop with few guests would have all of its orders read in search of them.
                rows = rows.filter(created__gt=found[-1].date_joined)
            found += [
                Customer(None, email, name, True, at) for email, name, at in rows[: page.stop]
            ]
            found = sorted(found, key=lambda each: each.date_joined, reverse=True)[: page.stop]
        return _with_figures(found[page.start :])


def holder(email: str) -> User | None:
    """The account under which this address's guest orders are counted."""
    verified = User.objects.filter(pk__in=_verified().filter(email=email).values("user"))
    return verified.first() or User.objects.filter(email=email).first()


def of_account(user: User) -> Customer:
    found = Customer(user.pk, user.email, user.name, user.is_active, user.date_joined)
    return _with_figures([found])[0]


def order_numbered(pk: int) -> Order | PastOrder | None:
    return (
        Order.objects.filter(pk=pk).first()
        or PastOrder.objects.exclude(email="").filter(pk=pk).first()
    )


def of_order(order: Order | PastOrder) -> Customer:
    if account := (isinstance(order, Order) and order.customer) or holder(order.email):
        return of_account(account)
    if first := orders_of(None, order.email).order_by("pk").first():
        return _with_figures([Customer(None, order.email, "", True, first.created)])[0]
    past = PastOrder.objects.filter(email=order.email).earliest("created", "pk")
    return _with_figures([Customer(None, past.email, past.name, True, past.created)])[0]


def orders_of(account: User | None, email: str = "") -> QuerySet[Order]:
    """An account's, with those that were placed under its addresses. With none, a guest's."""
    addresses = emails.all_of(account) if account else [email]
    # An account's orders all have its main address, so the one index serves for both.
    under = Order.objects.filter(email__in=addresses)
    return under.filter(Q(customer=account) | Q(link_key__isnull=False))


def usual_address(account: User | None, email: str = "") -> Postal | None:
    """Their default address, or else where their latest order went."""
    return (account and account.addresses.first()) or orders_of(account, email).first()


def _verified() -> QuerySet[EmailAddress]:
    rows: QuerySet[EmailAddress] = EmailAddress.objects.filter(verified=True)
    return rows


def _guest_orders() -> QuerySet[Order]:
    # By `link_key`, since SQLite would rather read every guest's order by the index of `customer`.
    return Order.objects.exclude(link_key=None)


def _first_orders() -> QuerySet[Order]:
    same = {"email": OuterRef("email")}
    return _guest_orders().filter(
        ~Exists(_guest_orders().filter(**same, pk__lt=OuterRef("pk"))),
        ~Exists(User.objects.filter(**same)),
        ~Exists(_verified().filter(**same)),
    )


def _first_past_orders() -> QuerySet[PastOrder]:
    same = {"email": OuterRef("email")}
    is_earlier = Q(created__lt=OuterRef("created")) | Q(
        created=OuterRef("created"), pk__lt=OuterRef("pk")
    )
    return PastOrder.objects.exclude(Q(email="") | Q(email__endswith=mail.NOWHERE)).filter(
        ~Exists(User.objects.filter(**same)),
        ~Exists(PastOrder.objects.filter(is_earlier, **same)),
        ~Exists(_guest_orders().filter(**same)),
        ~Exists(_verified().filter(**same)),
    )


def _with_figures(customers: Sequence[Customer]) -> list[Customer]:
    accounts = {each.id: each for each in customers if each.id}
    by_email = {each.email: each for each in customers}
    for email, user in _verified().filter(user__in=accounts).values_list("email", "user"):
        by_email[email] = accounts[user]
    figures = {"count": Count("pk"), "spent": Sum("held"), "last": Max("pk")}
    own = Order.objects.filter(customer__in=accounts).values_list("customer")
    as_guest = _guest_orders().filter(email__in=by_email).values_list("email")
    for rows, whose in ((own, accounts), (as_guest, by_email)):
        for key, count, spent, last in rows.order_by().annotate(**figures):
            customer = whose[key]
            customer.orders += count
            customer.spent += spent
            customer.last_order = max(last, customer.last_order or 0)
    past = PastOrder.objects.filter(email__in=by_email).values_list("email").order_by()
    in_our_money = Sum("spent", filter=Q(currency=settings.SHOP_CURRENCY), default=0)
    past_figures = {"count": Count("pk"), "sum": in_our_money, "last": Max("pk")}
    for email, count, spent, last in past.annotate(**past_figures):
        customer = by_email[email]
        customer.orders += count
        customer.spent += spent
        if not (customer.id or customer.last_order):
            customer.last_order = last
    guests = {each.last_order: each for each in customers if each.last_order and not each.id}
    for pk, name in Order.objects.filter(pk__in=guests).values_list("pk", "name"):
        guests[pk].name = name
    return list(customers)
