"""Starting a product from another."""

from django.db import transaction
from django.utils.translation import gettext as _

from shop.sales import index, services, stock
from shop.sales.models import Picture, Product, Variant


@transaction.atomic
def duplicate(pk: int, name: str = "") -> Product:
    """A draft with no stock, SKUs or barcodes. A picture's file stays while either shows it."""
    original = services.lock_product(pk)
    copy = Product(
        name=name or (_("Copy of %s") % original.name)[:255],
        status=Product.Status.DRAFT,
        brand=original.brand,
        tags=original.tags,
        tax_class=original.tax_class,
        is_gift_card=original.is_gift_card,
        google_category=original.google_category,
        condition=original.condition,
        gender=original.gender,
        age_group=original.age_group,
    )
    services.store_product(copy)
    copy.description = original.description
    copy.save(update_fields=["description"])
    copy.categories.set(original.categories.all())

    pictures = {each.pk: each for each in original.pictures.all()}
    for picture in pictures.values():
        picture.pk, picture.product = None, copy
    Picture.objects.bulk_create(pictures.values())

    variants = list(original.variants.all())
    tracked = [each for each in variants if each.stock is not None]
    for variant in variants:
        variant.pk, variant.product, variant.stock = None, copy, None
        variant.picture = pictures.get(variant.picture_id or 0)
        variant.sku = variant.barcode = variant.mpn = ""
    Variant.objects.bulk_create(variants)
    stock.count({each.pk: 0 for each in tracked})
    index.refresh([copy.pk])
    return copy
