"""The whole shop, read from its database in tau2's terms."""

from collections import defaultdict
from collections.abc import Mapping

from benchmarks.tau2 import store as tau2
from benchmarks.tau2.loading import POSTAL, STATUSES, Ids
from chat.models import Conversation
from shop.accounts.models import Address
from shop.deposits.models import Deposit
from shop.orders import funds
from shop.orders.models import Order, OrderLine, Parcel
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Refund, SavedMethod, Status
from shop.refunds.models import Return
from shop.sales.models import Variant


class Names(dict[int | None, str]):
    """tau2's id for each of the shop's. A row that tau2 never had shows up under its own."""

    def __missing__(self, pk: int | None) -> str:
        return f"(new {pk})"


class Observer:
    def __init__(self, start: tau2.Store, ids: Ids) -> None:
        self.items, self.customers = _names(ids.items), _names(ids.customers)
        self.orders, self.products = _names(ids.orders), _names(ids.products)
        self.methods = Names({pk: method for (_owner, method), pk in ids.methods.items()})
        self.gift_cards = {key: customer.gift_card for key, customer in start.customers.items()}

    def __call__(self) -> tau2.Store:
        waiting = Conversation.objects.exclude(handler=Conversation.Handler.CLERK)
        handoffs = {self.customers[each.user_id]: each.handoff_summary for each in waiting}
        return tau2.Store(self._items(), self._customers(), self._orders(), handoffs)

    def _items(self) -> dict[str, tau2.Item]:
        return {
            self.items[each.pk]: tau2.Item(
                self.products[each.product_id],
                each.product.name,
                dict(each.options),
                each.price,
                each.for_sale and each.in_stock,
            )
            for each in Variant.objects.select_related("product")
        }

    def _customers(self) -> dict[str, tau2.Customer]:
        balances = dict(Deposit.objects.values_list("user", "balance"))
        methods: defaultdict[int, dict[str, str]] = defaultdict(dict)
        saved = SavedMethod.objects.filter(is_active=True)
        for pk, user, label in saved.values_list("pk", "user", "label"):
            methods[user][self.methods[pk]] = label
        homes = Address.objects.filter(is_default=True)
        return {
            self.customers[user]: tau2.Customer(
                name,
                email,
                tau2.Address(*postal),
                methods[user],
                self.gift_cards.get(self.customers[user]),
                balances.get(user, 0),
            )
            for user, name, email, *postal in homes.values_list(
                "user", "user__name", "user__email", *POSTAL
            )
        }

    def _orders(self) -> dict[str, tau2.Order]:
        statuses = {str(ours): theirs for theirs, ours in STATUSES.items()}
        orders = {
            pk: tau2.Order(
                self.customers[customer],
                statuses.get(status, status),
                tau2.Address(*postal),
                items=[],
                cancel_reason=reason,
            )
            for pk, customer, status, reason, *postal in Order.objects.values_list(
                "pk", "customer", "status", "cancel_reason", *POSTAL
            )
        }
        lines = OrderLine.objects.values_list("order", "variant", "unit_price", "quantity")
        for pk, variant, cents, quantity in lines:
            orders[pk].items = sorted(orders[pk].items + [(self.items[variant], cents)] * quantity)
        for pk, number in Parcel.objects.values_list("order", "tracking_number"):
            orders[pk].tracking += number
        self._add_money(orders)
        for request in Return.objects.filter(status=Return.Status.REQUESTED).order_by("pk"):
            order = orders[request.order_id]
            order.requests.append(self._request(request, order))
        return {self.orders[pk]: order for pk, order in orders.items()}

    def _add_money(self, orders: Mapping[int, tau2.Order]) -> None:
        """Only what has gone through: money that is still pending has not moved."""
        how = ("gateway", "method", "amount")
        paid = Payment.objects.filter(purpose=funds.PURPOSE, status=Status.SUCCEEDED)
        for pk, gateway, method, amount in paid.values_list("subject", *how):
            orders[pk].paid[self._method(orders[pk], gateway, method)] += amount
        back = Refund.objects.filter(payment__in=paid, status=Status.SUCCEEDED)
        for pk, gateway, method, amount in back.values_list("payment__subject", *how):
            orders[pk].refunded[self._method(orders[pk], gateway, method)] += amount

    def _request(self, request: Return, order: tau2.Order) -> tau2.Request:
        units = [
            (self.items[item.line.variant_id], self.items.get(item.replacement_id))
            for item in request.items.select_related("line")
            for _unit in range(item.quantity)
        ]
        named = request.gateway and self._method(order, request.gateway, request.method_id)
        method = named or next(iter(order.paid))
        return tau2.Request(request.kind, sorted(units), method, request.refund)

    def _method(self, order: tau2.Order, gateway: str, method: int | None) -> str:
        if gateway == Kind.DEPOSIT:
            return self.gift_cards.get(order.customer) or gateway
        return self.methods[method] if method else gateway


def _names(ids: Mapping[str, int]) -> Names:
    return Names({pk: key for key, pk in ids.items()})
