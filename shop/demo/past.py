"""A month of past trade for the demo, made through the shop's own services."""

from datetime import timedelta
from random import Random

from django.db import transaction
from django.db.models import F, Q

from shop.accounts import services as accounts
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.demo import store
from shop.jobs.models import Job
from shop.orders import checkout, closing, deliveries, funds
from shop.orders.attribution import Attribution
from shop.orders.changes import Actor, changing
from shop.orders.models import Order, ParcelEvent
from shop.payments import charges, gateways, refunds, sandbox
from shop.payments.models import Refund
from shop.refunds import cancellations, decisions, requests
from shop.refunds.models import Return
from shop.reviews import favourites, questions
from shop.reviews import services as reviews
from shop.sales.models import Variant

#: How far each order got, oldest first. Those in capitals are the demo shopper's.
STORIES = [
    "delivered",
    "delivered",
    "expired",
    "delivered",
    "RETURNED",
    "delivered",
    "cancelled",
    "delivered",
    "delivered",
    "returned",
    "delivered",
    "DELIVERED",
    "delivered",
    "returning",
    "delivered",
    "shipped",
    "SHIPPED",
    "preparing",
    "confirmed",
    "unpaid",
]
REVIEWS = [
    (5, "Well made, and just as it is described."),
    (4, "Good quality for the price. Delivery took a day longer than I expected."),
    (5, "I use it every day."),
    (3, "It does the job, though it is a little smaller than I had pictured."),
]


@transaction.atomic
def load() -> None:
    random = Random(1)
    shopper, owner = (User.objects.get(email=each) for each in (store.SHOPPER, store.OWNER))
    others = [_customer(number) for number in range(1, 5)]
    plentiful = Q(stock__gt=10, is_active=True, product__status="active")
    variants = list(Variant.objects.filter(plentiful).order_by("pk"))
    for number, story in enumerate(STORIES):
        user = shopper if story.isupper() else random.choice(others)
        bought = random.sample(variants, random.randint(1, 3))
        order = _trade(user, bought, story.lower(), owner)
        if story == "delivered":
            reviews.write(user, bought[0].product_id, *random.choice(REVIEWS))
        _backdate(order, timedelta(hours=33 * (len(STORIES) - 1 - number)))

    favourites.add(shopper, variants[0].product_id)
    asked = questions.ask(others[0], variants[0].product_id, "Does it come up large or small?")
    questions.answer(asked.pk, "It is true to size. Between two sizes, take the larger.", owner)
    questions.ask(others[1], variants[-1].product_id, "Can you gift-wrap this?")
    # None of this is news, so none of it is mailed.
    Job.objects.filter(task__endswith=".deliver").delete()


def _customer(number: int) -> User:
    name = f"Demo Customer {number}"
    user = User.objects.create_user(f"customer{number}@example.com", name=name)
    region, city, postcode = [("CA", "Fresno", "93701"), ("NY", "Albany", "12207")][number % 2]
    place = {"line1": f"{number} Demo Street", "city": city, "region": region, "postcode": postcode}
    accounts.save_address(user, {"name": name, "country": "US", **place})
    return user


def _trade(user: User, variants: list[Variant], story: str, owner: User) -> Order:
    shopper = Shopper(user)
    carts.add_what_fits(shopper, dict.fromkeys([each.pk for each in variants], 1))
    # With Stripe set up there is no sandbox, and a card payment would be a real one.
    by_card = gateways.find(sandbox.SandboxGateway.name) and story != "unpaid"
    order = checkout.place(
        shopper,
        checkout.Choices("card" if by_card else "bank_transfer"),
        via=Attribution(Order.Channel.PAGE),
    )
    payment = funds.payments_of(order).get()
    if story not in ("unpaid", "expired"):
        sandbox.pay(payment) if by_card else charges.mark_received(payment, owner)

    customer, staff = Actor.customer(shopper), Actor.staff(owner)
    if story == "expired":
        Order.objects.filter(pk=order.pk).update(expires=order.created)
        closing.expire(order.pk)
    elif story == "cancelled":
        with changing(order.pk, customer) as change:
            cancellations.cancel(change, "Ordered by mistake")
    elif story not in ("unpaid", "confirmed"):
        _fulfil(order, story, customer, staff)
    for refund in Refund.objects.filter(payment=payment):
        refunds.settle(refund.pk)
    return order


def _fulfil(order: Order, story: str, customer: Actor, staff: Actor) -> None:
    with changing(order.pk, staff) as change:
        deliveries.prepare(change)
        if story != "preparing":
            parcel = deliveries.ship(change, deliveries.Tracking("Demo Post", f"DP{order.pk:08}"))
            arrived = parcel.Status.IN_TRANSIT if story == "shipped" else parcel.Status.DELIVERED
            deliveries.track(change, parcel.pk, arrived)
    if story in ("returning", "returned"):
        with changing(order.pk, customer) as change:
            request = requests.request_return(change, {change.lines[0].pk: 1}, "Not what I needed")
        if story == "returned":
            with changing(order.pk, staff) as change:
                decisions.receive(change, request.pk, restock=True)


def _backdate(order: Order, age: timedelta) -> None:
    payments = funds.payments_of(order)
    for rows in (
        Order.objects.filter(pk=order.pk),
        order.history.all(),
        order.documents.all(),
        payments,
        Refund.objects.filter(payment__in=payments),
        Return.objects.filter(order=order),
        ParcelEvent.objects.filter(parcel__order=order),
    ):
        rows.update(created=F("created") - age)
    Order.objects.filter(pk=order.pk).update(changed=F("changed") - age)
    order.parcels.update(delivered=F("delivered") - age)
