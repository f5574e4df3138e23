from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save

from shop.content.models import Analytics, Look, MenuLink, Page, Policy, Section, SectionItem
from shop.core.models import Shop
from shop.sales import index
from shop.sales.models import Category, Product
from shop.storefront import layout


def forget_layout(**_: Any) -> None:
    transaction.on_commit(layout.forget)


for _model in (Shop, Category, Policy, Page, MenuLink, Section, SectionItem, Look, Analytics):
    post_save.connect(forget_layout, _model)
    post_delete.connect(forget_layout, _model)
# A link may lead to a product, which imports and the admin's actions change with no `save`.
index.refreshed.connect(forget_layout)
post_delete.connect(forget_layout, Product)
