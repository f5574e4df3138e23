import json

import pytest
from django.db.models import Sum

from chat import conversations
from chat.core import runtime
from chat.models import Clerk, Conversation, Day, Memory, Reservation
from shop.orders.models import Order
from tests.scripted_model import ScriptedModel, call, fail, together
from tests.shop import factories as make
from tests.shop.staff import in_role, member


@pytest.fixture
def model(monkeypatch):
    runtime.model.cache_clear()
    with ScriptedModel() as scripted:
        for name, value in scripted.env.items():
            monkeypatch.setenv(name, value)
        yield scripted
    runtime.model.cache_clear()


@pytest.fixture
def waiting(transactional_db):
    make.shipping()
    conversation = Conversation.objects.create(user=make.customer(), handler="waiting")
    conversations.record(conversation, {"type": "said", "text": "Where is my order?"})
    conversations.remember(conversation, 1, {"role": "assistant", "text": "Not in the inbox"})
    return conversation


def draft(client, conversation, **form):
    return client.post(f"/admin/chat/conversation/{conversation.pk}/draft/", form)


def test_a_draft_looks_things_up_is_paid_for_and_is_sent_to_nobody(
    model, waiting, signed_in, mailoutbox
):
    order = make.order(waiting.user, {make.variant(name="Teapot"): 1})
    mailoutbox.clear()
    model.script(call("staff_orders_retrieve", id=order.pk), "It ships tomorrow.")
    desk = signed_in(in_role("Support"))
    assert "Draft a reply" in desk.get(f"/admin/chat/conversation/{waiting.pk}/change/").text
    assert draft(desk, waiting, text="apologise").json()["draft"] == "It ships tomorrow."
    first, second = model.requests
    assert all(words in first.user for words in ("Where is my", "apologise", waiting.user.email))
    assert "Not in the inbox" not in json.dumps(first.body)
    assert "Teapot" in json.dumps(second.result)
    assert Day.objects.aggregate(sum=Sum("requests"))["sum"] == 2
    assert not Reservation.objects.exists()
    waiting.refresh_from_db()
    assert (waiting.handler, waiting.entries.count(), Memory.objects.count()) == ("waiting", 1, 1)
    assert mailoutbox == []


def test_a_draft_cannot_write_even_for_the_owner(model, waiting, office):
    order = make.order(waiting.user, {(variant := make.variant()): 1})
    writes = call("staff_orders_cancel", id=order.pk), call("cart_add", variant=variant.pk)
    model.script(together(*writes), "Sorry.")
    assert draft(office, waiting).json()["draft"] == "Sorry."
    assert Order.objects.get().status == "confirmed"
    assert ["no such tool" in result for result in model.requests[1].results] == [True, True]


def test_a_draft_reads_neither_what_staff_may_not_nor_their_own_shopping(model, waiting, signed_in):
    theirs = make.order(waiting.user, {make.variant(name="Teapot"): 1})
    helper = make.customer(is_staff=True)
    helper.user_permissions.set(member("chat.change_conversation").user_permissions.all())
    make.order(helper, {make.variant(name="Slippers"): 1})
    reads = call("staff_orders_retrieve", id=theirs.pk), call("orders_list")
    model.script(together(*reads), "Sorry.")
    draft(signed_in(helper), waiting)
    refused, listed = model.requests[1].results
    assert "Teapot" not in str(refused)
    assert "results" in listed
    assert "Slippers" not in str(listed)
    assert draft(signed_in(member("chat.view_conversation")), waiting).status_code == 403


def test_a_failing_model_or_a_spent_budget_gives_a_sentence_and_no_draft(model, waiting, office):
    model.script(fail(401, "Incorrect API key provided."))
    assert "draft" not in draft(office, waiting).json()
    Clerk(input_price=1, output_price=1, monthly_cap=0).save()
    assert "budget" in draft(office, waiting).json()["outcome"]
    assert len(model.requests) == 1


def test_with_no_model_there_is_no_button(waiting, office):
    runtime.model.cache_clear()
    assert "Draft a reply" not in office.get(f"/admin/chat/conversation/{waiting.pk}/change/").text
    assert draft(office, waiting).status_code == 404
