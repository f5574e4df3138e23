"""A product in schema.org's terms, for search engines. It says what the feed says."""

import json
from collections import Counter
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from shop.core import money
from shop.discovery.feed import items
from shop.reviews.services import Rating
from shop.sales import barcodes, descriptions
from shop.sales.browsing import Detail
from shop.sales.models import Variant, product_url

SCHEMA = "https://schema.org"
#: Nothing in the data can then end the script element that holds it.
_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def product(detail: Detail, rating: Rating) -> SafeString:
    """JSON-LD: a `Product` or, where there is a choice, a `ProductGroup` of them."""
    row, now = detail.product, timezone.now()
    data: dict[str, Any] = {
        "@context": SCHEMA,
        "@type": "Product",
        "name": row.name,
        "url": items.absolute(row.get_absolute_url()),
        "description": descriptions.plain(row.description) or row.seo_description,
        "image": [items.absolute(picture.url) for picture in detail.pictures],
        "brand": row.brand and {"@type": "Brand", "name": row.brand},
    }
    if rating.count:
        data["aggregateRating"] = {
            "@type": "AggregateRating",
            "ratingValue": str(rating.average),
            "reviewCount": rating.count,
        }
    skus = Counter(each.sku for each in detail.variants)
    variants = [_variant(each, skus[each.sku] == 1, now) for each in detail.variants]
    if len(variants) == 1:
        data |= variants[0]
    else:
        traits = dict.fromkeys(name for v in detail.variants for name in items.traits(v.options))
        data |= {
            "@type": "ProductGroup",
            "productGroupID": items.group_id(row),
            "variesBy": [f"{SCHEMA}/{name}" for name in traits],
            "hasVariant": [
                _filled(_member(variant, detail) | own)
                for variant, own in zip(detail.variants, variants, strict=True)
            ],
        }
    return mark_safe(json.dumps(_filled(data)).translate(_ESCAPES))


def _member(variant: Variant, detail: Detail) -> dict[str, Any]:
    picture = detail.gallery.url(variant)
    return {"@type": "Product", "name": str(variant), "image": items.absolute(picture)}


def _variant(variant: Variant, has_own_sku: bool, now: datetime) -> dict[str, Any]:
    """Google needs a SKU that tells each apart, and has no spaces."""
    return {
        "sku": (has_own_sku and "-".join(variant.sku.split())) or str(variant.pk),
        "gtin": barcodes.gtin(variant.barcode),
        "mpn": variant.mpn,
        **items.traits(variant.options),
        "offers": _offer(variant, now),
    }


def _offer(variant: Variant, now: datetime) -> dict[str, Any]:
    row, price = variant.product, variant.price_at(now)
    offer: dict[str, Any] = {
        "@type": "Offer",
        "url": items.absolute(product_url(row.handle, variant.pk)),
        **_amount(price),
        "availability": f"{SCHEMA}/{_availability(variant)}",
        "itemCondition": f"{SCHEMA}/{(row.condition or row.Condition.NEW).title()}Condition",
    }
    if was := variant.struck_out(price):
        kind = {"@type": "UnitPriceSpecification", "priceType": f"{SCHEMA}/StrikethroughPrice"}
        offer["priceSpecification"] = kind | _amount(was)
    if price < variant.regular_price and (ends := items.price_ends(variant, now)):
        offer["priceValidUntil"] = timezone.localdate(ends).isoformat()
    if variant.in_stock and variant.lacks() and variant.ships_on:
        offer["availabilityStarts"] = variant.ships_on.isoformat()
    return offer


def _amount(amount: money.Money) -> dict[str, str]:
    return {"price": str(money.to_decimal(amount)), "priceCurrency": settings.SHOP_CURRENCY}


def _availability(variant: Variant) -> str:
    if not variant.in_stock:
        return "OutOfStock"
    return "BackOrder" if variant.lacks() else "InStock"


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in data.items() if value}
