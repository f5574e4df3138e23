"""Two months of a shop's life. This runs on the release's code, and keeps to its names."""

import json
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import time_machine
from allauth.account.models import EmailAddress
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.utils import timezone
from PIL import Image
from shop.project.logs import request_id
from shop.support.models import Policy

from shop.accounts import tokens
from shop.accounts.models import Address, User
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core import database, due, trigrams
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.orders import access, amendments, deliveries, funds, takings
from shop.orders.models import Document, Order
from shop.payments import charges, refunds, sandbox, sources
from shop.payments.models import Refund
from shop.payments.stripe import events, repayments
from shop.project import roles
from shop.refunds import cancellations, decisions, requests
from shop.sales import index, services
from shop.sales.importing import jobs
from shop.sales.importing.checking import Settings
from shop.sales.models import Category, Picture
from shop.sales.pictures import chores
from shop.support import erasure, favourites, questions, reviews
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids

PASSWORD = "only-for-these-tests"
ELSEWHERE = make.ADDRESS | {"name": "Zoë Núñez", "city": "Fresno", "region": "CA"}


def picture(colour, kind="PNG", **options):
    Image.new("RGB", (400, 300), colour).save(file := BytesIO(), kind, **options)
    return ContentFile(file.getvalue(), f"{colour}.{kind.lower()}")


def payment_of(order):
    return funds.payments_of(order).latest("pk")


def swap(order, variant, line=0):
    return [amendments.Swap(line_ids(order)[line], variant.pk, 1)]


def catch_up():
    while due.sweep():
        pass
    takings.keep()


class Trade:
    def __init__(self):
        self.orders = {}

    def open(self):
        shop = database.prepare()
        shop.name, shop.legal_name, shop.email = "Café Goods", "Café Goods Ltd", "shop@example.com"
        shop.address, shop.bank_details = "1 Market Square\nPortland, OR 97201", "Account 1234"
        shop.logo = picture("green")
        shop.save()
        make.shipping("5.00", free_above="250.00")
        make.tax("8.25", region="OR")
        make.tax("7.25", region="CA")
        make.tax("2", region="OR", tax_class="food")
        Policy.objects.create(slug="terms", title="Terms", body="We post within **two** days.")

    def stock(self):
        clothes = services.save_category(Category(name="Clothes"))
        shirt = {"name": "Linen shirt", "categories": [clothes]}
        self.small = make.variant("55.00", options=[["Size", "S"]], sku="LS-S", **shirt)
        self.medium = make.variant("55.00", of=self.small, options=[["Size", "M"]])
        self.large = make.variant("61.50", of=self.small, options=[["Size", "L"]])
        self.mug = make.variant("15.00", name="Café mug")
        self.tea = make.variant("4.99", None, name="Green tea", tax_class="food")
        make.variant("9.00", 2, name="Misspelt class", tax_class="standrd")
        make.variant("100.00", name="Marked down", sale_price=6000)
        ends = timezone.now() + timedelta(days=90)
        make.variant("80.00", name="On sale", sale_price=4800, sale_ends=ends)
        text = "<p>Cool &amp; light.</p><ul><li>Linen</li></ul>"
        services.change_product(self.small.product_id, {"description": text, "brand": "Flax"})
        Picture.objects.create(product=self.small.product, file=picture("blue"), alt="Front")
        place = Image.Exif()
        place.get_ifd(0x8825).update({1: "N", 2: (45.0, 31.0, 0.0)})
        Picture.objects.create(product=self.mug.product, file=picture("red", "JPEG", exif=place))
        chores.size_soon(Picture.objects.all())
        chores.work_off()
        make.coupon("SAVE25", amount="25.00", minimum_spend="100.00", is_public=True)
        make.coupon("ONCE", percent=10, customer_limit=1, categories=[clothes])

    def hire(self):
        self.owner = User.objects.create_superuser("owner@example.com", PASSWORD)
        ids = roles.permission_ids()
        support = Group.objects.get(name="Support")
        support.name = "Front desk"
        support.save()
        support.permissions.remove(ids["support.change_review"])
        Group.objects.get(name="Warehouse").permissions.add(ids["accounts.view_user"])
        Group.objects.get(name="Accountant").delete()
        Group.objects.create(name="Writers").permissions.set(
            [ids["support.view_policy"], ids["support.change_policy"]]
        )
        for role in Group.objects.all():
            email = f"{role.name.lower().replace(' ', '-')}@example.com"
            role.user_set.add(User.objects.create_user(email, PASSWORD, is_staff=True))
        self.pat = make.customer("3000.00", "pat@example.com", password=PASSWORD, name="Pat Lee")
        self.zoe = make.customer("2000.00", "zoe@example.com", password=PASSWORD)
        EmailAddress.objects.create(
            user=self.pat, email=self.pat.email, primary=True, verified=True
        )
        EmailAddress.objects.create(user=self.zoe, email=self.zoe.email, primary=True)
        self.card = sandbox.save_method(self.pat)

    def buy(self, name, quantities=None, payment="deposit", user=None, coupon=None, **choices):
        shopper = user if isinstance(user, Shopper) else Shopper(user or self.pat)
        for variant, quantity in (quantities or {self.small: 2, self.mug: 1}).items():
            carts.add(shopper, variant.pk, quantity)
        if coupon:
            coupons.apply(shopper, [coupon], keep_others=False)
        if payment == "saved":
            choices["saved_method"] = self.card.pk
        order = make.order(shopper, {}, payment, **choices)
        self.orders[name] = order.pk
        return order

    def by_transfer(self, name):
        charges.mark_received(
            payment_of(order := self.buy(name, None, "bank_transfer")), self.owner
        )
        return order

    def ask_back(self, name, **choices):
        order = make.deliver(self.buy(name, **choices))
        return order, by_customer(order, requests.request_return, {line_ids(order)[0]: 1}, "Large")

    def long_ago(self):
        make.deliver(self.buy("delivered", {self.small: 1, self.tea: 3}, coupon="ONCE"))
        reviews.write(self.pat, self.small.product_id, 4, "Fits well.")
        asked = questions.ask(self.zoe, self.small.product_id, "Does it shrink?")
        questions.answer(asked.pk, "Not at 30 degrees.", self.owner)
        favourites.add(self.pat, self.mug.product_id)
        self.buy("expired", payment="bank_transfer")
        by_customer(self.buy("cancelled", payment="saved"), cancellations.cancel, "By mistake")
        by_customer(order := self.by_transfer("refunded by transfer"), cancellations.cancel)
        refunds.mark_sent(Refund.objects.get(payment=payment_of(order)), self.owner)
        gone = make.customer("15.00", "gone@example.com")
        deposits.adjust(gone, 665, "Goodwill", self.owner)
        make.deliver(self.buy("of an erased account", {self.mug: 1}, user=gone))
        erasure.erase(gone)
        self.expired = tokens.issue(self.pat, "Old", timedelta(days=1))

    def last_week(self):
        order, request = self.ask_back(
            "returned and exchanged", quantities={self.small: 3, self.mug: 2}, coupon="SAVE25"
        )
        by_staff(order, decisions.receive, request.pk, restock=True)
        request = by_customer(order, requests.request_exchange, swap(order, self.medium))
        by_staff(order, decisions.receive, request.pk, restock=True)
        order, request = self.ask_back(
            "returned whole", quantities={self.large: 1}, payment="saved"
        )
        by_staff(order, decisions.receive, request.pk, restock=False)
        self.ask_back("return asked for", user=self.zoe)
        order, request = self.ask_back("return approved")
        by_staff(order, decisions.approve, request.pk, "Use the same box.")
        order, request = self.ask_back("return rejected")
        by_staff(order, decisions.reject, request.pk, "It was worn.")
        order = make.deliver(self.buy("exchange asked for"))
        by_customer(order, requests.request_exchange, swap(order, self.large))
        by_customer(make.deliver(self.buy("withdrawn", user=self.zoe)), requests.withdraw)
        order = make.deliver(self.buy("refunded for damage", payment="saved", from_deposit=2000))
        by_staff(order, cancellations.refund, cancellations.Credit(amount=1000, reason="Chipped"))
        order = self.buy("moved and swapped")
        by_customer(order, amendments.change_address, Address(**ELSEWHERE))
        by_customer(order, amendments.swap, swap(order, self.large))
        self.by_transfer("confirmed")
        by_staff(self.buy("preparing"), deliveries.prepare)
        post = deliveries.Tracking("Post", "AB1")
        order = self.buy("partly shipped")
        by_staff(order, deliveries.ship, post, {line_ids(order)[0]: 1})
        guest = Shopper(guest="first")
        details = {"new_address": ELSEWHERE, "email": "guest@example.com"}
        sandbox.pay(payment_of(order := self.buy("shipped", None, "card", guest, **details)))
        by_staff(order, deliveries.ship, post)
        deposits.top_up(self.pat, 2500, sources.choose(self.pat, "saved", self.card.pk))

    def today(self):
        """Each of these leaves work that is still due."""
        self.buy("unpaid by transfer", payment="bank_transfer", user=self.zoe)
        self.buy("unpaid by card", payment="card")
        order = self.buy("difference unpaid")
        by_customer(order, amendments.swap, swap(order, self.large), sources.choose(None, "card"))
        by_customer(self.by_transfer("refund to be sent"), cancellations.cancel)
        deposits.top_up(self.zoe, 4000, sources.choose(self.zoe, "bank_transfer"))
        order = self.buy("refund cut short", payment="saved")
        with transaction.atomic():
            by_customer(order, cancellations.cancel)
            transaction.get_connection().run_on_commit.clear()  # The server died here.
        sources.remove_saved_method(self.zoe, sandbox.save_method(self.zoe).pk)
        Picture.objects.create(product=self.tea.product, file=picture("olive"))
        chores.size_soon(Picture.objects.all())
        due.schedule(index.refresh, [self.tea.product_id])
        jobs.upload(
            SimpleUploadedFile("new.csv", b"Name,Price\nTeapot,30\n"), Settings(), self.owner
        )
        jobs.stop(jobs.upload(SimpleUploadedFile("old.csv", b"Name\n"), Settings(), self.owner).pk)
        due.schedule(trigrams.purge)
        # These two would ask Stripe, so they are not due for a long time.
        next_year = timezone.now() + timedelta(days=365)
        due.schedule(repayments.watch, at=next_year)
        due.schedule(events.look_again, payment_of(order).pk, at=next_year)
        request_id.set("a request")
        Client(headers={"Host": "127.0.0.1"}).post(
            "/accounts/password/reset/", {"email": self.pat.email}
        )
        carts.add(Shopper(self.zoe), self.mug.pk, 2)
        carts.add(Shopper(self.pat), self.tea.pk, 4)

    def keys(self):
        browsers = {name: Client(headers={"Host": "127.0.0.1"}) for name in ("pat", "zoe", "guest")}
        browsers["pat"].force_login(self.pat)
        browsers["zoe"].force_login(self.zoe)
        browsers["guest"].post("/api/v1/cart/items/", {"variant": self.mug.pk}, "application/json")
        users = {"pat": self.pat, "zoe": self.zoe, "owner": self.owner}
        buyers = {self.pat.pk: "pat", self.zoe.pk: "zoe", None: "nobody"}
        return {
            "password": PASSWORD,
            "orders": self.orders,
            "customers": ["pat", "zoe"],
            "tokens": {name: tokens.issue(user, "Script") for name, user in users.items()}
            | {"read-only": tokens.issue(self.pat, "Reader", read_only=True)}
            | {"expired": self.expired},
            "sessions": {name: each.cookies["sessionid"].value for name, each in browsers.items()},
            "links": [urlsplit(access.link(o)).path for o in Order.objects.filter(customer=None)],
            "documents": {
                f"/orders/{each.order_id}/documents/{each.pk}/": buyers[each.order.customer_id]
                for each in Document.objects.all()
                if each.order.customer_id in buyers
            },
            "pictures": [
                Shop.current().logo.url,
                *(p.url for p in Picture.objects.exclude(sized="")),
            ],
            "photo with a place": self.mug.product.pictures.get().file.url,
        }


def trade(keys_file):
    shop, now = Trade(), timezone.now()
    with time_machine.travel(now - timedelta(days=50)):
        shop.open()
        shop.stock()
        shop.hire()
        shop.long_ago()
    with time_machine.travel(now - timedelta(days=6)):
        catch_up()
        shop.last_week()
    catch_up()
    shop.today()
    Path(keys_file).write_text(json.dumps(shop.keys()))
