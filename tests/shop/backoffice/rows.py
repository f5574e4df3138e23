"""One of everything that the admin lists, with the same words wherever a person types any."""

from django.contrib import admin
from django.contrib.auth.models import Group
from django.utils import timezone

from shop.accounts import services as accounts
from shop.accounts import tokens
from shop.accounts.models import Invitation
from shop.content.models import Analytics, Look, Menu, Page, Policy, Section
from shop.core.admin_base import ShopAdmin
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.imports.models import Upload
from shop.jobs.models import Job
from shop.orders import deliveries
from shop.orders.changes import Actor, changing
from shop.redirects.models import Redirect
from shop.refunds import requests
from shop.refunds.cancellations import Credit, refund
from shop.reviews import questions
from shop.reviews import services as reviews
from shop.sales.models import ImportJob, PictureChore, Synonyms, TimedSale
from shop.webhooks.models import Webhook
from tests.shop import factories as make
from tests.shop.giftcards.cards import issued
from tests.shop.imports.files import make_past
from tests.shop.trade import by_customer

OWNERS = [each for each in admin.site._registry.values() if isinstance(each, ShopAdmin)]


def fill(text="Words"):
    """Returns an order with a parcel, a refund and an open return."""
    number = next(make.serial)
    Shop.objects.filter(pk=Shop.current().pk).update(name=text, bank_details=text)
    user = make.customer(name=text)
    accounts.save_address(user, make.ADDRESS | {"name": text, "line1": text, "is_default": True})
    deposits.adjust(user, 100, text, by=user)
    tokens.issue(user, text)
    issued(name=text[:100], message=text, note=text)
    thing = make.variant(in_stock=5, name=text, sku=text, options=[["Size", text]])
    make.shipping(name=text), make.tax("5", tax_class=f"class-{number}"), make.coupon(f"C{number}")
    order = make.order(user, {thing: 4})
    user.tax_exemptions.create(country="CA", evidence=text)
    with changing(order.pk, Actor.staff(user)) as change:
        line = change.lines[0].pk
        parcel = deliveries.ship(change, deliveries.Tracking(text, text), {line: 1})
        deliveries.track(change, parcel.pk, parcel.Status.DELIVERED, text)
        deliveries.ship(change, deliveries.Tracking(text, text), {line: 1})
        refund(change, Credit(amount=100, reason=text))
    by_customer(order, requests.request_return, {line: 1}, text)
    make.order(user, {thing: 1}, "bank_transfer")
    reviews.write(user, thing.product_id, 3, text)
    questions.ask(user, thing.product_id, text)
    Policy.objects.create(title=text, slug=f"policy-{number}", body=text)
    page = Page.objects.create(title=text, handle=f"page-{number}", body=text, is_published=False)
    Section.objects.create(kind="text", heading=text, text=text, to_page=page, is_shown=False)
    Menu.objects.get_or_create(place="header")
    Menu.objects.get_or_create(place="footer")[0].links.create(label=text, to_page=page)
    Look.objects.update_or_create(pk=1, defaults={"address": text})
    Analytics.objects.update_or_create(pk=1, defaults={"code": f"<script>{text}</script>"})
    fault = {"message": text, "column": text, "rows": [2], "count": 1}
    ImportJob.objects.create(name=text, by=user, status="faulty", report={"faults": [fault]})
    found = {"counts": {"new": 1}, "skipped": [fault], "unread_columns": [text]}
    Upload.objects.create(kind="customers", name=text, by=user, status="ready", report=found)
    make_past(text, user.email)
    picture = thing.product.pictures.create(link=f"https://pictures.example/{text}")
    PictureChore.objects.create(picture=picture, failure=text)
    Redirect.objects.create(source=f"/old-{number}", target=f"/{text}")
    Synonyms.objects.create(words=f"{text}, other")
    TimedSale.objects.create(name=text, percent=10).products.add(thing.product)
    thing.alerts.create(email=user.email, holder=text[:50], key=f"key-{number}")
    webhook = Webhook.objects.create(name=text, url="https://receiver.example/", off_because=text)
    webhook.deliveries.create(key=f"msg_{number}", event="order.paid", reply=text, body="{}")
    role = Group.objects.create(name=f"{text} {number}")
    Invitation.objects.create(email=f"new{number}@example.com", by=user).roles.add(role)
    Job.objects.create(
        task="a.task", arguments=["secret"], due=timezone.now(), attempts=3, last_error=text
    )
    return order
