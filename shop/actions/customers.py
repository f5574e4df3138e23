"""What a customer can do."""

from django.utils.translation import gettext_lazy as _

from shop.actions.base import CUSTOMER, Action, ReturnAction, register
from shop.actions.fulfilment import on_their_way
from shop.actions.inputs import PayWith, Pick, RefundTo, SavedOrNewAddress, SettleWith, Text, Words
from shop.actions.lines import Item, Replacements, Units, replaceable
from shop.core.serializers import Id
from shop.orders import amendments, deliveries, funds, payment_changes, refund_accounts
from shop.orders.models import Order, OrderLine
from shop.payments import refunds
from shop.refunds import cancellations, decisions, requests
from shop.refunds.models import Return
from shop.refunds.quotes import beyond_goods

REASON = Text("reason", _("Reason"))


def swappable(order: Order) -> list[Item]:
    return replaceable({line: line.to_ship for line in order.goods})


def removable(order: Order) -> list[Item]:
    return [Item(line, line.to_ship) for line in order.goods if line.to_ship]


def _limits(order: Order) -> dict[OrderLine, int]:
    lines = [] if order.outcome else order.goods
    most = requests.returnable(order, lines)
    return {line: most[line.pk] for line in lines if most[line.pk]}


def _returnable(order: Order) -> list[Item]:
    limits = _limits(order)
    return [Item(line, most, 1 if len(limits) == 1 else 0) for line, most in limits.items()]


def _exchangeable(order: Order) -> list[Item]:
    return replaceable(_limits(order), by_the_same=True)


@register
class Pay(Action):
    """Pay what is still due on an order."""

    name, route, permission = "orders_pay", "pay", CUSTOMER
    inputs = [PayWith()]
    check, perform = staticmethod(funds.require_due), staticmethod(funds.pay)
    title, review, confirm = _("Pay what is due"), _("Review the payment"), _("Pay")
    summary, can = "Pay for an order", "pay"
    examples = [
        "my card was declined, try again",
        "finish paying for my unpaid order",
        "pay what I still owe",
    ]

    def is_relevant(self, order: Order) -> bool:
        return not order.on_delivery


@register
class GiveBankAccount(Action):
    """Give the bank account for an order's refund by transfer."""

    name, route, permission = "orders_give_bank_account", "bank-account", CUSTOMER
    _words = RefundTo.account, RefundTo.hint, "Holder, and IBAN or numbers."
    inputs = [Text("bank_account", *_words, max_length=200, required=True)]
    perform = staticmethod(refund_accounts.set_refund_account)
    title, summary = _("Where should the refund go?"), "Give a bank account"
    review = confirm = _("Use this account")
    examples = ["here is my IBAN", "wire it to this account number"]

    def is_relevant(self, order: Order) -> bool:
        return refunds.unsent_transfers(funds.payments_of(order)).exists()


@register
class ChangeAddress(Action):
    """Deliver an order to another address, before preparation starts."""

    name, route, permission = "orders_change_address", "address", CUSTOMER
    inputs = [SavedOrNewAddress(), SettleWith()]
    check, perform = staticmethod(funds.require_open), staticmethod(amendments.change_address)
    title, summary, can = _("Change the address"), "Change an order's address", "change"
    review = _("Review the change")
    intro = _("Shipping and tax can differ in another country or region.")
    examples = [
        "send my order somewhere else",
        "I gave the wrong delivery address",
        "redirect the parcel to my work",
    ]


@register
class Swap(Action):
    """Swap an order's items for other variants, before preparation starts."""

    name, route, permission = "orders_swap", "swap", CUSTOMER
    inputs = [Replacements("swaps", swappable), SettleWith()]
    check, perform = staticmethod(funds.require_open), staticmethod(amendments.swap)
    title, review = _("Swap size or colour"), _("Review the swap")
    examples = [
        "I ordered the wrong size",
        "change the colour in the order I just placed",
        "make it the black one before it ships",
    ]


@register
class ChangePayment(Action):
    """Pay for an order another way and refund the first, before preparation starts."""

    name, route, permission = "orders_change_payment", "change-payment", CUSTOMER
    inputs = [PayWith()]
    check, perform = staticmethod(funds.require_open), staticmethod(payment_changes.change_method)
    title, review, confirm = _("Change the payment method"), Pay.review, Pay.confirm
    intro = _("Your first payment goes back once the new one has come.")
    summary = "Change payment method"
    examples = ["put that order on my other card", "use my balance for it instead"]

    def is_relevant(self, order: Order) -> bool:
        return not order.due or order.on_delivery

    def explain(self, order: Order) -> list[Words]:
        return [
            _("Pay now, and there is nothing to pay later.") if order.on_delivery else self.intro
        ]


@register
class Cancel(Action):
    """Cancel a whole order and refund it, before preparation starts."""

    name, route, permission = "orders_cancel", "cancel", CUSTOMER
    inputs = [REASON, RefundTo()]
    check, perform = staticmethod(funds.require_open), staticmethod(cancellations.cancel)
    title = confirm = _("Cancel the order")
    review, summary, can = _("Review the cancellation"), "Cancel order", "cancel"
    examples = [
        "I ordered by mistake",
        "cancel it",
        "I no longer want what I ordered",
        "call the order off",
        "stop my order and give me my money back",
    ]


@register
class CancelItems(Action):
    """Cancel some of an order's items and keep the rest, before preparation starts."""

    name, route, permission = "orders_cancel_items", "cancel-items", CUSTOMER
    inputs = [Units("quantities", removable), REASON, RefundTo()]
    check, perform = staticmethod(funds.require_open), staticmethod(cancellations.cancel_items)
    title, review, confirm = _("Cancel some items"), Cancel.review, _("Cancel these items")
    intro = _("Choose what you no longer want. We send the rest.")
    examples = [
        "remove one item from my order",
        "take the mug off my order but keep the rest",
        "I ordered two and only need one",
    ]

    def is_relevant(self, order: Order) -> bool:
        return order.is_open_to_change and sum(line.cancellable for line in order.goods) > 1


@register
class ConfirmReceipt(Action):
    """Confirm that an order's parcels have arrived."""

    name, route, permission = "orders_confirm_receipt", "receipt", CUSTOMER
    _parcel = Id(required=False, help_text="Default: all that are on their way.")
    inputs = [Pick("parcel", _("Which parcel has come?"), on_their_way, _parcel)]
    perform = staticmethod(deliveries.confirm_receipt)
    title = confirm = _("Confirm receipt")
    can = "confirm_receipt"
    examples = [
        "my parcel has arrived",
        "the courier has been, everything is here",
        "confirm that it was delivered",
        "I got it today",
    ]

    def is_relevant(self, order: Order) -> bool:
        return not (order.is_open_to_change or order.outcome)


@register
class ReturnItems(Action):
    """Return delivered items of an order. They are refunded once the shop has them back."""

    name, route, permission = "orders_return", "return", CUSTOMER
    inputs = [Units("quantities", _returnable), REASON, RefundTo()]
    perform = staticmethod(requests.request_return)
    title, review, confirm = _("Return items"), _("Review the return"), _("Request the return")
    intro = _("Choose what goes back. We refund it once we have it.")
    tag, can, takes_photos = "returns", "return", True
    examples = [
        "I want a refund for the mug",
        "it is faulty, I want my money back",
        "it arrived broken",
        "cancel something that I already received",
        "send this back",
    ]


@register
class Exchange(Action):
    """Exchange delivered items of an order for variants of the same products."""

    name, route, permission = "orders_exchange", "exchange", CUSTOMER
    inputs = [Replacements("swaps", _exchangeable), REASON, SettleWith()]
    perform = staticmethod(requests.request_exchange)
    title, review = _("Exchange items"), _("Review the exchange")
    intro = _("We set the replacement aside now, and send it once we have the item back.")
    confirm, tag, can = _("Request the exchange"), "returns", "exchange"
    takes_photos = True
    examples = [
        "it doesn't fit, send me a bigger one",
        "what came is too small, swap it for another size",
        "replace the faulty one I received",
    ]


@register
class Withdraw(Action):
    """Withdraw from a whole order that is too far along to cancel. Standard delivery is
    refunded too."""

    name, route, permission = "orders_withdraw", "withdraw", CUSTOMER
    inputs = [REASON, RefundTo()]
    check, perform = staticmethod(requests.require_withdrawable), staticmethod(requests.withdraw)
    title, review = _("Withdraw from the order"), _("Review the withdrawal")
    intro = _("You need give no reason. We refund the items and standard delivery.")
    confirm, summary, can = _("Confirm withdrawal"), "Withdraw from order", "withdraw"
    examples = ["I changed my mind about the whole order", "use my cooling-off right"]

    def is_relevant(self, order: Order) -> bool:
        # Once all is back, withdrawing still gives the delivery and the fees back.
        can_gain = not order.outcome or bool(order.owed and beyond_goods(order, order.lines.all()))
        # While an order can be cancelled, that is the same thing by its everyday name.
        return can_gain and not order.is_open_to_change


@register
class CancelReturn(ReturnAction):
    """Call off a return, exchange or withdrawal that is still open."""

    name, route, permission = "returns_cancel", "cancel", CUSTOMER
    check, perform = staticmethod(decisions.require_open), staticmethod(decisions.cancel)
    title, confirm, summary = _("Cancel this request"), _("Cancel the request"), "Cancel a return"
    examples = ["I'll keep it after all", "I no longer want to send it back"]

    def is_relevant(self, request: Return) -> bool:
        return request.status != Return.Status.ARRIVED

    def explain(self, request: Return) -> list[str]:
        return [f"{request}: {', '.join(map(str, request.items.select_related('line')))}"]
