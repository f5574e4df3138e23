import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons.models import Coupon, Use
from shop.deposits.models import Deposit
from shop.orders.models import Document, DocumentLine, Order, OrderLine
from shop.payments.models import Payment, Refund
from shop.refunds import cancellations
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.trade import by_staff

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.fixture(autouse=True)
def trade(db):
    user = make.customer()
    carts.add(Shopper(user), make.variant().pk, 2)
    coupons.apply(Shopper(user), [make.coupon("OFF", percent=10).code])
    order = make.deliver(make.order(user, {}))
    by_staff(order, cancellations.refund, cancellations.Credit(amount=500))


def test_books_that_add_up_pass(capsys):
    call_command("audit")
    assert "add up" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("model", "damage", "found"),
    [
        (Order, {"held": 1}, "held is 1"),
        (Payment, {"amount": 1}, "was refunded of"),
        (Refund, {"amount": 1}, "payments and refunds"),
        (Deposit, {"balance": F("balance") + 1}, "balance"),
        (OrderLine, {"total": 1}, "total"),
        (OrderLine, {"shipped": 1}, "units shipped"),
        (OrderLine, {"returning": 1}, "units coming back"),
        (OrderLine, {"quantity": 3}, "units out of stock"),
        (DocumentLine, {"total": 1}, "amount invoiced"),
        (Document, {"sequence": 2}, "gap"),
        (Variant, {"stock": 1}, "stock is 1"),
        (Coupon, {"total_limit": 0}, "with a limit of 0"),
        (Coupon, {"customer_limit": 0}, "over the limit"),
        (Use, {"order": 0}, "coupons held"),
    ],
)
def test_each_kind_of_damage_is_found(capsys, model, damage, found):
    model.objects.update(**damage)
    with pytest.raises(CommandError):
        call_command("audit")
    assert found in capsys.readouterr().out


@pytest.mark.parametrize(
    ("model", "damage", "found"),
    [
        (Document, {"buyer": "Someone else"}, "CN-000001 does not name"),
        (Document, {"seller_tax_number": "2"}, "CN-000001 does not name"),
        (DocumentLine, {"tax_rate": 5}, "INV-000001 is credited with more"),
        (DocumentLine, {"quantity": -3}, "INV-000001 is credited with more"),
        (DocumentLine, {"tax": -1}, "INV-000001 is credited with more"),
    ],
)
def test_a_credit_note_that_does_not_match_its_invoice_is_found(capsys, model, damage, found):
    model.objects.filter(total__lt=0).update(**damage)
    with pytest.raises(CommandError):
        call_command("audit")
    assert found in capsys.readouterr().out
