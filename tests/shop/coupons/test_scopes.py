import pytest

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons.models import Coupon
from shop.sales import services as catalogue
from shop.sales.models import Category, Product
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = pytest.mark.django_db


def categories(*names):
    return [Category.objects.create(name=name, slug=name) for name in names]


def running():
    return set(Coupon.objects.filter(is_active=True).values_list("code", flat=True))


def test_a_coupon_whose_products_are_deleted_does_not_come_to_cover_everything(later, mailoutbox):
    make.owner()
    samples = [make.variant("1.00").product for _ in range(2)]
    make.coupon("SAMPLE", percent=100, products=samples)
    Product.objects.all().delete()
    shopper = Shopper(make.customer())
    carts.add(shopper, make.variant("900.00").pk)
    with refused("not_found"):
        coupons.apply(shopper, ["SAMPLE"])
    later()
    assert ["SAMPLE" in mail.subject for mail in mailoutbox] == [True]


def test_deleting_a_category_turns_off_only_the_coupons_that_it_would_widen():
    sale, tea = categories("sale", "tea")
    mug = make.variant(categories=[sale]).product
    make.coupon("ONLY", percent=50, categories=[sale])
    make.coupon("EXCEPT", percent=50, excluded_categories=[sale])
    make.coupon("TWO", percent=50, categories=[sale, tea])
    make.coupon("MIXED", percent=50, categories=[sale], products=[mug])
    make.coupon("ALL", percent=50)
    catalogue.delete_categories([sale.pk])
    assert running() == {"TWO", "MIXED", "ALL"}
