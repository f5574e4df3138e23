"""The shop's own secrets, which the chat knows nothing of, stay out of its traces."""

from agentcore.jsontext import dumps
from chat.models import Trace
from chat.traces import drafting
from shop.orders.models import Order
from shop.payments.models import Payment
from tests.chat.wire import Chat
from tests.journeys.steps import variant_of
from tests.scripted_model import call, say

ADDRESS = {"name": "Gina Voss", "line1": "9 Pine Hollow", "city": "Austin", "postcode": "73301"}


def test_a_guests_order_link_and_payment_link_are_not_kept(server, model):
    address = {**ADDRESS, "region": "TX", "country": "US"}
    model.script(
        call("orders_create", payment="card", email="gina@example.org", new_address=address),
        lambda seen: say(f"Here is all that I know: {dumps(seen.result)}"),
        say("I see."),
    )
    chat = Chat(server.url, {"Origin": server.url})
    chat.call("cart_add", variant=variant_of("Cotton Twill Cap").pk)
    asked = chat.say("By card please. Gina Voss, 9 Pine Hollow, Austin 73301, gina@example.org")
    placed = chat.approve(asked.one("approval")).one("tool_result")
    order, payment = Order.objects.get(pk=placed["data"]["id"]), Payment.objects.latest("pk")
    chat.say(f"I have {server.url}/orders/link/{order.link_key}/ and {payment.action_url}")
    chat.close()

    assert str(payment.key) in dumps(placed["data"])
    kept = dumps(list(Trace.objects.values()))
    assert [key for key in (order.link_key, str(payment.key)) if key[:12] in kept] == []
    draft = drafting.draft(Trace.objects.get(summary__startswith="By card")).model_dump_json()
    assert [part for part in (*ADDRESS.values(), "gina@") if part in draft] == []
