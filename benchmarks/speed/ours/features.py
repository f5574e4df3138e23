"""The features that no other section times, through each of their interfaces."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial
from io import StringIO
from pathlib import Path
from uuid import UUID

import httpx2
from django.core.management import call_command
from django.utils import timezone

from benchmarks.speed.browser import Browser
from benchmarks.speed.ours import people
from benchmarks.speed.ours.busy_year import WAITING
from benchmarks.speed.ours.large_things import API, OFFICE, page, tool
from benchmarks.speed.plain_catalogue import ADDRESS
from benchmarks.speed.worker import Work
from shop.accounts.models import User
from shop.orders.models import Order, PastOrder
from shop.project import asgi
from shop.redirects.models import Redirect

_loop = asyncio.Runner()


def offer(growth: str) -> dict[str, Work]:
    """Work is "flat" if it reads a page of rows, and "linear" if all of a table or a period."""
    return _table()[growth]


@cache
def _table() -> dict[str, dict[str, Work]]:
    user = User.objects.filter(pk__in=Order.objects.values("customer")).latest("pk")
    order, past = Order.objects.filter(customer=None)[0], PastOrder.objects.all()[0]
    owner, buyer = people.owner(), people.Customer()
    for _ in range(WAITING):
        buyer.fill([1, 2, 3])
        buyer.check_out()
    unshipped = ",".join(str(each.pk) for each in Order.objects.filter(customer=buyer.user))
    buyer.fill([1, 2, 3])
    office = Browser(owner)
    guest, customer, staff = (partial(page, who) for who in (Browser(), Browser(user), office))
    year = timezone.localdate() - timedelta(days=364)
    by_phone = {
        "items": [{"variant": 1, "quantity": 1}],
        "email": order.email,
        "new_address": ADDRESS,
    }

    def post(path: str, **body: object) -> Work:
        return Work(lambda _: office.post(f"{OFFICE}/{path}/", **body))

    flat = {
        "Page: related products": guest("/products/item-51/related/"),
        "Page: compare three products": guest("/compare/?ids=51,52,53"),
        "Page: a page of the owner's": guest("/pages/page-1/"),
        "Page: an old link": Work(lambda _: Browser().follow("/old/7")),
        "Page: a shipping estimate": page(buyer, "/shipping/?country=GB&postcode=LS1 6DT"),
        "Page: the cart, among one-use codes": page(buyer, "/cart/"),
        "Page: coupons": customer("/coupons/"),
        "Page: my invoices": customer("/invoices/"),
        "Page: my orders, with past ones": customer("/orders/"),
        "Page: my stock alerts": customer("/stock-alerts/"),
        "Page: my assistants": customer("/account/assistants/"),
        "API: suggestions": guest(f"{API}/products/suggestions/?q=blue la"),
        "API: similar products": guest(f"{API}/products/52/similar/"),
        "API: bought together": guest(f"{API}/products/52/bought-together/"),
        "API: a shipping estimate": page(buyer, f"{API}/shipping/estimate/?country=GB"),
        "API: the best coupons": page(buyer, f"{API}/coupons/best/"),
        "API: what I have bought": customer(f"{API}/purchases/"),
        "API: export my data": customer(f"{API}/account/export/"),
        "API: check out": Work(people.Customer.check_out, lambda: people.Customer([1, 2, 3])),
        "Chat: compare three products": tool(user, "products_compare", ids=[51, 52, 53]),
        "Chat: similar products": tool(user, "products_similar", id=52),
        "Chat: my invoices": tool(user, "invoices_list"),
        "Chat: staff find a guest": tool(owner, "staff_customers_list", q=order.email),
        "Public MCP: a product": _public_mcp("products_retrieve", id=52),
        "Staff API: customers": staff(f"{OFFICE}/customers/"),
        "Staff API: guests": staff(f"{OFFICE}/customers/?kind=guest"),
        "Staff API: the picking list": staff(f"{OFFICE}/shipments/picking-list/"),
        "Staff API: variants for a phone order": staff(f"{OFFICE}/variants/?q=SKU-51"),
        "Staff API: quote a phone order": post("orders/quote", **by_phone),
        "Staff API: discounts": staff(f"{OFFICE}/coupons/"),
        "Staff API: tax exemptions": staff(f"{OFFICE}/tax-exemptions/"),
        "Staff API: prices and stock": staff(f"{OFFICE}/stock/"),
        "Staff API: what is left to set up": staff(f"{OFFICE}/setup/"),
        "Admin: the inbox": staff("/admin/chat/conversation/inbox/"),
        "Admin: conversations": staff("/admin/chat/conversation/"),
        "Admin: a conversation": staff(f"/admin/chat/conversation/{UUID(int=50)}/change/"),
        "Admin: traces": staff("/admin/chat/trace/"),
        "Admin: customers": staff("/admin/customers/"),
        "Admin: a guest": staff(f"/admin/customers/guest/{order.pk}/"),
        "Admin: take an order": staff("/admin/orders/new/"),
        "Admin: orders to ship": staff("/admin/orders/order/?waiting=ship"),
        "Admin: pack and ship": staff(f"/admin/orders/order/dispatch/?orders={unshipped}"),
        "Admin: past orders": staff("/admin/orders/pastorder/"),
        "Admin: past orders by email": staff(f"/admin/orders/pastorder/?q={past.email}"),
        "Admin: prices and stock": staff("/admin/sales/stock/"),
        "Admin: discounts": staff("/admin/coupons/coupon/"),
        "Admin: a gift card": staff("/admin/giftcards/giftcard/7/change/"),
        "Admin: redirects": staff("/admin/redirects/redirect/"),
        "Admin: the home page's sections": staff("/admin/content/section/"),
        "Admin: what a menu can link": staff("/admin/content/menu/targets/?q=lamp"),
        "Admin: webhooks": staff("/admin/webhooks/webhook/"),
        "Admin: their deliveries": staff("/admin/webhooks/delivery/"),
        "Command: export_shipments": _command("export_shipments", "out.csv"),
    }
    linear = {
        "API: a question for the pages": guest(f"{API}/policy-passages/?q=wash wool"),
        "Chat: a year's missed searches": tool(owner, "staff_reports_demand", start=f"{year}"),
        "Staff API: a year of the clerk": staff(f"{OFFICE}/reports/clerk/?start={year}"),
        "Staff API: the most awaited": staff(f"{OFFICE}/stock-alerts/"),
        "Staff API: gift cards": staff(f"{OFFICE}/gift-cards/"),
        "Admin: the dashboard, over 30 days": staff("/admin/"),
        "Admin: the most awaited": staff("/admin/sales/stockalert/"),
        "Admin: gift cards, and what is owed": staff("/admin/giftcards/giftcard/"),
        "Admin: emails, and what reminders earned": staff("/admin/emails/"),
        "Staff API: VAT numbers to check": staff(f"{OFFICE}/vat-numbers/"),
        "Admin: exemptions, and VAT numbers": staff("/admin/pricing/taxexemption/"),
        "Admin: the feed's problems": staff("/admin/sales/feed/"),
        "Command: export_tax_report": _command("export_tax_report", "out.csv", start=year),
        "Command: import_redirects": _import_redirects(Redirect.objects.count() // 20),
    }
    return {"flat": flat, "linear": linear}


def _command(
    name: str, file: str, prepare: Callable[[], object] = object, **options: object
) -> Work:
    return Work(lambda _: call_command(name, file, stdout=StringIO(), **options), prepare)


def _import_redirects(count: int) -> Work:
    rows = (f"/older/{n},/products/item-{n}/\n" for n in range(count))
    Path("redirects.csv").write_text("Redirect from,Redirect to\n" + "".join(rows))
    imported = Redirect.objects.filter(source__startswith="/older/")
    return _command("import_redirects", "redirects.csv", prepare=imported.delete)


def _public_mcp(name: str, **arguments: object) -> Work:
    in_process = httpx2.ASGITransport(asgi.site)  # type: ignore[arg-type]
    http = httpx2.AsyncClient(transport=in_process, headers={"Accept": "application/json"})
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    body = call | {"params": {"name": name, "arguments": arguments}}

    def run(_: None) -> None:
        answer = _loop.run(http.post("http://localhost/mcp/public", json=body))
        assert not answer.json()["result"].get("isError"), answer.text

    return Work(run)
