"""Each email that the shop sends, about an order that is never saved."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.core.mail import EmailMultiAlternatives
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from shop.accounts import adapter
from shop.core import money
from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.orders import emails
from shop.orders.models import Order, OrderLine, Parcel
from shop.sales.models import Product, Variant

PLACE = {"line1": "12 Harbour Road", "city": "Portland", "region": "OR", "postcode": "97201"}


@dataclass(frozen=True)
class Sample:
    key: str
    #: When it is sent.
    title: str
    subject: str = ""
    #: Names in `emails/`, or the prefix of one of allauth's.
    templates: list[str] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)

    def message(self, to: str) -> EmailMultiAlternatives:
        if self.templates[0].startswith("account/"):
            return adapter.render(self.templates[0], [to], self.context)
        return mail.message([to], self.subject, "", self.templates, self.context)


def groups() -> dict[str, list[Sample]]:
    lines = _lines()
    return {
        _("Orders"): [*_buying(lines), *_sending(lines)],
        _("Returns and refunds"): list(_returning(lines)),
        _("Customers"): list(_others(lines)),
        _("Accounts"): list(_accounts()),
    }


def _lines() -> list[OrderLine]:
    """Of the shop's own products, if it has any."""
    newest = Product.objects.filter(status=Product.Status.ACTIVE).order_by("-pk")[:2]
    variants: list[Variant] = [x for product in newest if (x := product.variants.first())]
    lines = [
        OrderLine(variant=x, name=x.product.name, options=x.label, unit_price=x.price)
        for x in variants
    ] or [OrderLine(name=_("A sample product"), unit_price=money.from_decimal("25"))]
    for number, line in enumerate(lines, 1):
        line.pk, line.quantity = -number, number
    return lines


def _order(lines: list[OrderLine], **changed: Any) -> Order:
    subtotal = sum(line.subtotal for line in lines)
    number = (Order.objects.values_list("pk", flat=True).first() or 0) + 1
    sold = {"subtotal": subtotal, "total": subtotal, "held": subtotal, "status": "confirmed"}
    return Order(
        pk=number,
        name=_("Sample Customer"),
        email="customer@example.com",
        country="US",
        shipping_name=_("Standard"),
        **PLACE | sold | changed,
    )


def _about(order: Order, key: str, title: str, subject: str, *news: str, **more: Any) -> Sample:
    """Its template is named by the key, up to any hyphen."""
    context = {"order": order, "name": order.name, "news": news, "link": absolute_url("/orders/")}
    names = [key.partition("-")[0], "order"]
    return Sample(key, title, emails.subject_for(order, subject), names, context | more)


def _money(order: Order) -> dict[str, str]:
    return {"amount": money.display(order.total), "how": _("Card")}


def _buying(lines: list[OrderLine]) -> Iterator[Sample]:
    order = _order(lines)
    unpaid = _order(lines, status="unpaid", held=0, expires=timezone.now() + timedelta(days=7))
    receipt, paid = emails.receipt(order, lines), _money(order)
    items = emails.items({line: line.quantity for line in lines})
    yield _about(
        order,
        "order_paid",
        _("Paid and confirmed"),
        _("%s is confirmed") % order,
        _("We have received your payment of %(amount)s (%(how)s).") % paid,
        _("We will now get it ready, and write again when it is on its way."),
        **receipt,
    )
    awaiting = _("%s is awaiting payment") % order
    news = _("We are waiting for your payment of %(amount)s (%(how)s).") % paid
    yield _about(unpaid, "order_placed", _("Placed, and not yet paid"), awaiting, news, **receipt)
    account = Shop.current().bank_details or _("Your bank details")
    news = _("Transfer %(amount)s with the reference “%(reference)s” to:\n%(account)s")
    news %= paid | {"reference": str(order), "account": account}
    yield _about(
        unpaid, "order_placed-transfer", _("Awaiting a transfer"), awaiting, news, **receipt
    )
    news = _("Please pay %s through the link below.") % paid["amount"]
    by_link = receipt | {"pay_link": absolute_url("/orders/")}
    yield _about(unpaid, "order_placed-link", _("Taken by staff"), awaiting, news, **by_link)
    news = _("Your payment of %(amount)s (%(how)s) did not go through.") % paid
    yield _about(unpaid, "order_payment_failed", _("Payment failed"), _("Payment failed"), news)
    news = _("Delivery address changed to: %s.") % ", ".join(order.postal_lines())
    yield _about(order, "order_changed", _("Changed"), _("New address"), news, **receipt)
    closed = _order(lines, status="cancelled")
    yield _about(
        closed,
        "order_cancelled",
        _("Cancelled"),
        _("%s is cancelled") % order,
        _("We have cancelled your order, as you asked."),
        _("We have refunded you %(amount)s (%(how)s).") % paid,
        items=items,
    )
    news = _(
        "Your payment did not reach us in time, so we have cancelled the order. "
        "If you would still like these items, you are welcome to order them again."
    )
    subject = _("%s has expired") % order
    yield _about(closed, "order_cancelled-expired", _("Expired"), subject, news, items=items)
    yield _about(order, "order_link", _("Its link, on request"), str(order))


def _sending(lines: list[OrderLine]) -> Iterator[Sample]:
    order = _order(lines, status="shipped")
    items = emails.items({line: line.quantity for line in lines})

    def sent(status: str) -> dict[str, Any]:
        link = "https://example.com/track"
        parcel = Parcel(carrier="UPS", tracking_number="1Z999", tracking_url=link, status=status)
        return {"parcels": [emails.tracking(parcel)], "items": items, "to_follow": []}

    subject = _("%s is on its way") % order
    yield _about(order, "order_shipped", _("Shipped"), subject, **sent("shipped"))
    subject, some = _("%s: Part of it is on its way") % order, {"items": items[:1]}
    some = sent("shipped") | some | {"to_follow": items[-1:]}
    yield _about(order, "order_shipped-part", _("Partly shipped"), subject, **some)
    waiting = _order(lines, status="shipped", pickup=PLACE | {"country": "US"})
    subject, title = _("%s is ready to collect") % order, _("Ready to collect")
    yield _about(waiting, "order_shipped-pickup", title, subject, items=items, to_follow=[])
    for status in (Parcel.Status.OUT_FOR_DELIVERY, Parcel.Status.DELAYED, Parcel.Status.LOST):
        label = str(status.label)
        yield _about(order, f"order_parcel-{status}", label, label, **sent(status))
    subject = _("%s has been delivered") % order
    yield _about(order, "order_delivered", _("Delivered"), subject, **sent("delivered"))


def _returning(lines: list[OrderLine]) -> Iterator[Sample]:
    order, items = _order(lines, status="delivered"), emails.items({x: x.quantity for x in lines})
    request, paid = f"{_('Return')} 1", _money(order)
    refunded = _("We have refunded you %(amount)s (%(how)s).") % paid
    yield _about(
        order,
        "order_return-requested",
        _("Return requested"),
        _("Return requested"),
        _("We have your request to return the items below."),
        _("We will answer by email. Please wait for that before you send anything."),
        _("Once we have it back, we refund %s.") % (_("%(amount)s (%(how)s)") % paid),
        items=items,
    )
    yield _about(
        order,
        "order_return-approved",
        _("Return approved"),
        _("%s is approved") % request,
        _("We have approved your request."),
        _("Please send back the items below."),
        _("Send it to:\n%s") % (Shop.current().returns_go_to or _("Your return address")),
        items=items,
    )
    yield _about(
        order,
        "order_return-received",
        _("Return received"),
        _("%s has reached us") % request,
        _("Thank you for sending it back."),
        _("We now have the items below."),
        refunded,
        items=items,
    )
    news = _("We are sorry, but we cannot accept your request.")
    subject = _("%s is not accepted") % request
    yield _about(order, "order_return-rejected", _("Return rejected"), subject, news)
    news = _("The request is cancelled, so please send nothing back.")
    subject = _("%s is cancelled") % request
    yield _about(order, "order_return-cancelled", _("Return cancelled"), subject, news)
    yield _about(order, "order_refunded", _("Refunded"), _("Your refund"), refunded)


def _plain(key: str, title: str, subject: str, **context: Any) -> Sample:
    links = dict.fromkeys(["link", "way_out"], absolute_url("/"))
    return Sample(key, title, subject, [key.partition("-")[0]], links | context)


def _others(lines: list[OrderLine]) -> Iterator[Sample]:
    first, items = lines[0], emails.receipt(_order(lines), lines)["items"]
    subject = _("You left something in your cart")
    yield _plain("checkout_reminder", _("Checkout reminder"), subject, items=items)
    subject = _("You are on the list for %s") % first
    yield _plain("stock_alert", _("Stock alert set"), subject, items=items[:1])
    subject = _("%s is back in stock") % first
    yield _plain("back_in_stock", _("Back in stock"), subject, items=items[:1])
    asked = {"question": _("Does it come in other colours?"), "answer": _("Your answer goes here.")}
    subject = _("Your question about %s") % first.name
    yield _plain("question_answered", _("Question answered"), subject, **asked)
    subject = _("Our staff have answered your message")
    yield _plain("chat_reply", _("Reply from the inbox"), subject, text=asked["answer"])
    amount = money.from_decimal("50")
    card = {"code": "2ABC-3DEF-4GHJ-5KMN-6PQR", "amount": money.display(amount)}
    card |= {"sender": _("Sample Customer"), "message": _("Happy birthday!")}
    yield _plain(
        "gift_card", _("Gift card"), _("%s has sent you a gift card") % card["sender"], **card
    )
    how = _("Transfer %(amount)s with the reference “%(reference)s” to:\n%(account)s") % {
        "amount": money.display(amount),
        "reference": _("Deposit %s") % 1,
        "account": Shop.current().bank_details or _("Your bank details"),
    }
    subject = _("How to pay your top-up")
    yield _plain("top_up-transfer", _("Top-up by transfer"), subject, instructions=how)
    subject = _("Your deposit is topped up")
    yield _plain("top_up", _("Deposit topped up"), subject, amount=amount, balance=amount)
    told = {"amount": amount, "balance": amount, "reason": _("Your reason goes here.")}
    yield _plain("deposit_adjusted", _("Deposit adjusted"), _("Your deposit has changed"), **told)


def _accounts() -> Iterator[Sample]:
    links = dict.fromkeys(["activate_url", "password_reset_url", "signup_url"], absolute_url("/"))
    for key, title in {
        "email_confirmation": _("Confirming an address"),
        "password_reset_key": _("Resetting a password"),
        "unknown_account": _("Resetting with no account"),
    }.items():
        yield Sample(key, title, templates=[f"account/email/{key}"], context=links)
    yield _plain("password_changed", _("Password changed"), _("Your password was changed"))
    yield _plain("account_deleted", _("Account deleted"), _("Your account is deleted"))
    subject = _("Join the staff of %(shop)s") % {"shop": Shop.current().name}
    invited = {"owner": _("The owner"), "roles": "Support", "date": date_format(timezone.now())}
    yield _plain("invitation", _("Inviting staff"), subject, **invited)
