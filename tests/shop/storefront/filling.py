"""A shop with something on every page."""

from shop.accounts import services as accounts
from shop.accounts import tokens
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.deposits import services as deposits
from shop.orders import deliveries
from shop.orders.changes import Actor, changing
from shop.payments import sandbox
from shop.refunds import requests
from shop.reviews import favourites, questions
from shop.reviews import services as reviews
from shop.sales import index
from shop.sales.models import Category
from tests.shop import factories

MARKUP = "\"'></script></textarea><planted onx=1>"


def fill(user, count, words="Thing"):
    """Give a customer `count` of everything, with `words` wherever a person can type."""
    category = Category.objects.get_or_create(slug="things", name=words)[0]
    goods = [
        factories.variant("1.00", 500, name=words, categories=[category], options=[[words, words]])
        for _each in range(count)
    ]
    first = goods[0]
    for each in goods:
        factories.variant("2.00", of=each, options=[[words, f"{words} 2"]])
        each.product.pictures.create(link="https://pictures.example/1.png", alt=words)
        favourites.add(user, each.product_id)
        questions.answer(
            questions.ask(factories.customer(), first.product_id, words).pk, words, None
        )
        deposits.adjust(user, 1, words, None)
        tokens.issue(user, words)
        sandbox.save_method(user, words)
        accounts.save_address(user, factories.ADDRESS | {"line1": words, "is_default": True})
        factories.coupon(f"C{each.pk}", percent="1", is_public=True)
        reviewer = factories.customer(name=words)
        factories.order(reviewer, {first: 1})
        reviews.write(reviewer, first.product_id, 5, words)
        factories.order(user, {each: 1})
    factories.order(user, {first: 1}, "bank_transfer")
    index.refresh(each.product_id for each in goods)
    fresh, sent, back = (factories.order(user, dict.fromkeys(goods, 2)) for _each in range(3))
    with changing(sent.pk, Actor.staff(None)) as change:
        deliveries.ship(change, deliveries.Tracking(words, words))
    for line in factories.deliver(back).lines.all():
        with changing(back.pk, Actor.customer(Shopper(user))) as change:
            requests.request_return(change, {line.pk: 1}, words)
    for each in goods:
        carts.add(Shopper(user), each.pk)
    return first, fresh, back
