"""From a cart to an order. The quote and the order are worked out by the same function."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shop.accounts import addresses
from shop.accounts import services as accounts
from shop.accounts.models import Address, User
from shop.accounts.shopper import Shopper
from shop.carts import contents
from shop.carts import gift_cards as paying_cards
from shop.carts import services as carts
from shop.carts.contents import Contents
from shop.carts.gift_cards import Shares
from shop.core import callouts, money, preview_etag
from shop.core.errors import Invalid, ShopError
from shop.core.models import Shop
from shop.core.money import Money
from shop.core.rates import RateLimit
from shop.coupons import services as coupons
from shop.deposits import services as deposits
from shop.giftcards import gateway as card_gateway
from shop.giftcards import services as cards
from shop.jobs import services as jobs
from shop.orders import access, billing, closing, funds, gift_cards, holds, signals
from shop.orders.attribution import UNKNOWN, Attribution
from shop.orders.changes import Actor, Change, listing
from shop.orders.gift_cards import Recipient
from shop.orders.models import GuestAccess, Order, OrderLine
from shop.payments import sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source
from shop.pricing import readiness
from shop.pricing.lines import Bill, Rate, spelled_out
from shop.sales import stock

#: An unpaid order holds stock, so nobody may place them without end.
UNPAID_ORDERS = RateLimit("orders-not-paid-at-once", 30)


class PickupOnly(ShopError):
    """Nobody is left to collect an order without having chosen to."""

    def __init__(self, rates: Sequence[Rate]) -> None:
        words = _("We can’t deliver this order there, but you can collect it. Choose: %s.")
        names = ", ".join(each.name for each in rates)
        super().__init__("pickup_only", words % names, field="shipping_method")
        self.rates = rates


@dataclass(frozen=True)
class Choices:
    """What a buyer decides at the checkout. A customer with an address need only say how to pay."""

    payment: str | None = None
    saved_method: int | None = None
    save_card: bool = False
    from_deposit: Money = 0
    address: int | None = None
    new_address: Mapping[str, str] | None = None
    email: str = ""
    shipping_method: int | None = None
    billing_address: Mapping[str, str] | None = None
    #: The fields of a `Recipient`, for the gift cards that are bought.
    gift_to: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Quote:
    cart: Contents
    bill: Bill
    address: Address
    email: str
    from_deposit: Money
    #: What pays the rest. None if nothing is left, or if the buyer has yet to choose.
    source: Source | None
    billing_address: Address | None = None
    gift_cards: Shares = field(default_factory=list)
    gift_to: Recipient | None = None
    shop: Shop | None = None

    @property
    def billed_to(self) -> Address:
        return self.billing_address or self.address

    @property
    def to_pay(self) -> Money:
        return self.bill.total - self.from_gift_cards - self.from_deposit

    @property
    def from_gift_cards(self) -> Money:
        return sum(amount for _card, amount in self.gift_cards)

    @property
    def is_covered(self) -> bool:
        """Whether gift cards pay it all."""
        return 0 < self.from_gift_cards == self.bill.total

    def uses(self, code: str) -> bool:
        """A coupon that saves nothing, such as free shipping where it is free anyway, is kept."""
        return bool(self.bill.savings.get(code))

    @property
    def fingerprint(self) -> str:
        source = self.source and (self.source.label, self.source.save)
        # What is not used is left out, so that approvals which wait outlast an upgrade.
        to = {k: v for k, v in self.address.postal().items() if v or k not in Address.BUSINESS}
        billing = [self.billing_address.postal()] if self.billing_address else []
        gifts = filter(
            None, [[(card.pk, amount) for card, amount in self.gift_cards], self.gift_to]
        )
        return preview_etag.fingerprint(
            [spelled_out(self.bill), to, self.email, self.from_deposit, source, *billing, *gifts]
        )


def quote(shopper: Shopper, choices: Choices, *, lock: bool = False) -> Quote:
    """What checking out would cost, or why it would be refused."""
    user = shopper.user
    locked = deposits.lock(user.pk) if user and lock else None
    email = user.email if user else choices.email.strip().lower()
    cart = contents.read(shopper, email, lock=lock)
    if not cart.lines:
        raise ShopError("cart_empty", _("Your cart is empty. Add something first."))
    for line in cart.lines:
        stock.require(line.variant, line.quantity)
    source = None
    if choices.payment and choices.payment != Kind.GIFT_CARD:
        source = sources.choose(user, choices.payment, choices.saved_method, save=choices.save_card)
    if choices.from_deposit:
        sources.choose(user, Kind.DEPOSIT)
    address = delivery_address(user, choices.address, choices.new_address)
    payer = choices.billing_address
    billing_address = Address(**addresses.checked(payer)) if payer else None
    if choices.payment and not email:
        raise Invalid("required", _("Give an email address for the receipt."), field="email")

    method = choices.shipping_method
    destination = cart.sent_to(address, user, billing_address, method)
    bill = cart.bill(destination, method)
    if method is None and bill.rate and bill.rate.pickup:
        raise PickupOnly(bill.rates)
    if bill.refusals:
        reasons = " ".join(bill.refusals.values())
        raise ShopError("coupon_refused", _("%s Remove it from the cart to go on.") % reasons)
    shares = _gift_card_shares(cart, bill)
    rest = bill.total - sum(amount for _card, amount in shares)
    whole = source is not None and source.gateway.kind == Kind.DEPOSIT
    from_deposit = rest if whole else min(choices.from_deposit, rest)
    if user and from_deposit:
        deposits.require(locked.balance if locked else deposits.balance(user), from_deposit)
    if source and 0 < rest - from_deposit < source.gateway.minimum:
        # Nobody chooses how much a card pays, so it leaves enough for the gateway to charge.
        shares = paying_cards.shares(cart.gift_cards, bill, from_deposit + source.gateway.minimum)
        rest = bill.total - sum(amount for _card, amount in shares)
    if from_deposit == rest:
        source = None
    elif source:
        source.gateway.check(rest - from_deposit)
    elif choices.payment:
        short = _("Gift cards leave %s to pay. Choose how to pay it.")
        raise ShopError(
            "gift_card_too_low", short % money.display(rest - from_deposit), field="payment"
        )
    gift_cards.require_sellable(bill, source)
    to = Recipient(**choices.gift_to) if bill.gift_cards and choices.gift_to else None
    return Quote(
        cart,
        bill,
        address,
        email,
        from_deposit,
        source,
        billing_address,
        shares,
        to,
        destination.shop,
    )


def _gift_card_shares(cart: Contents, bill: Bill) -> Shares:
    """One that has stopped working stops the checkout, so that nobody pays more than they saw."""
    if reasons := " ".join(filter(None, map(cards.obstacle, cart.gift_cards))):
        raise ShopError("gift_card_refused", _("%s Remove it from the cart to go on.") % reasons)
    return paying_cards.shares(cart.gift_cards, bill)


def place(
    shopper: Shopper, choices: Choices, agreed: str | None = None, via: Attribution = UNKNOWN
) -> Order:
    """Order the cart. `agreed` is the fingerprint of the quote that the buyer saw."""
    if not choices.payment:
        raise Invalid("required", _("Choose how to pay."), field="payment")
    return callouts.atomic(lambda: _place(shopper, choices, agreed, via))


def _place(shopper: Shopper, choices: Choices, agreed: str | None, via: Attribution) -> Order:
    # A second submission waits on this lock, and then finds the cart empty.
    cart = carts.lock(shopper)
    paying_cards.lock(cart)
    terms = quote(shopper, choices, lock=True)
    require_ready(terms)
    preview_etag.require(agreed, terms.fingerprint)
    trusted = False
    if terms.source or not terms.bill.total:
        trusted = holds.is_trusted(shopper.user, terms.bill.subtotal)
        UNPAID_ORDERS.spend(shopper.origin if trusted else shopper.network or shopper.origin)

    change = open_order(shopper, terms, via, Actor.customer(shopper))
    order = change.order
    carts.empty(cart)
    if terms.from_deposit:
        deposit = sources.choose(shopper.user, Kind.DEPOSIT)
        funds.collect(change, deposit, terms.from_deposit)
    if terms.source and terms.source.gateway.kind == Kind.CASH_ON_DELIVERY:
        order.on_delivery = True
    elif terms.source:
        funds.collect(change, terms.source, terms.to_pay)
        jobs.schedule(closing.expire, order.pk, at=order.expires)
    funds.balance(change)
    if terms.source:
        holds.start(order, shopper.network, trusted=trusted)
    change.finish()
    return order


def require_ready(terms: Quote) -> None:
    """Refuse a sale that is untaxed by accident, or lacks what an app asks for at the checkout."""
    if not terms.bill.tax:
        readiness.require_tax_decided(terms.shop or Shop.current())
    for path in settings.SHOP_CHECKOUT_FORMS:
        import_string(path).require(terms.cart.metadata)


def delivery_address(user: User | None, pk: int | None, new: Mapping[str, str] | None) -> Address:
    """A new address, one from the customer's book, or else their default."""
    if new and pk is not None:
        raise Invalid("invalid", _("Give a saved address or a new one, not both."), field="address")
    if new:
        return Address(**addresses.checked(new))
    if pk is not None:
        return accounts.fit_for_use(accounts.find_address(user, pk))
    if default := user and user.addresses.first():
        return accounts.fit_for_use(default)
    raise Invalid("required", _("Tell us which address to deliver to."), field="new_address")


def open_order(shopper: Shopper, terms: Quote, via: Attribution, actor: Actor) -> Change:
    """An unpaid order, with its stock, coupons and gift cards, from a quote made under lock."""
    order = Order(
        customer=shopper.user,
        email=terms.email,
        channel=via.channel,
        conversation=via.conversation,
        link_key=None if shopper.user else access.new_link_key(),
        offers=[offer.to_json() for offer in terms.bill.offers if terms.uses(offer.code)],
        metadata=terms.cart.metadata,
        cart_keys=list(terms.cart.metadata),
        billing_address=terms.billing_address and terms.billing_address.postal(),
        **terms.address.postal(),
    )
    order.shop = terms.shop or Shop.current()
    paying = [(card, amount) for card, amount in terms.gift_cards if amount]
    order.gift_cards = [card.pk for card, _amount in paying] or None
    order.gift_recipient = terms.gift_to and asdict(terms.gift_to)
    billing.write_totals(order, terms.bill)
    order.save()
    if not shopper.user:
        GuestAccess.objects.create(order=order, holder=shopper.key)
    change = Change(order, actor)
    change.lines = OrderLine.objects.bulk_create(billing.lines_of(order, terms.bill))
    change.note(
        _("Ordered %(items)s, for %(total)s.")
        % {
            "items": listing({line: line.quantity for line in change.lines}),
            "total": money.display(order.total),
        },
        _("%s is awaiting payment") % order,
        mailed="",
    )
    change.announce(signals.order_placed)
    stock.move({line.variant: -line.quantity for line in terms.cart.lines}, order.pk)
    used = [each for each in terms.cart.coupons if terms.uses(each.code)]
    coupons.hold(used, order.pk, shopper.user, order.email)
    for card, amount in paying:
        funds.collect(change, card_gateway.source(card), amount)
    return change
