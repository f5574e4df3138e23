"""A product in schema.org's terms, for search engines."""

import json
from typing import Any

from django.conf import settings
from django.utils.safestring import SafeString, mark_safe

from shop.core import money
from shop.jobs import mail
from shop.reviews.services import Rating
from shop.sales import descriptions
from shop.sales.browsing import Detail
from shop.sales.models import Variant

#: Nothing in the data can then end the script element that holds it.
_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def product(detail: Detail, rating: Rating) -> SafeString:
    """JSON-LD, with an offer for each variant."""
    row = detail.product
    url = mail.absolute(row.get_absolute_url())
    links = [picture.url for picture in detail.pictures]
    data: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": row.name,
        "url": url,
        "description": descriptions.plain(row.description),
        "image": [mail.absolute(link) if link.startswith("/") else link for link in links],
        "offers": [
            {
                "@type": "Offer",
                "url": f"{url}?variant={variant.pk}",
                "name": variant.label or row.name,
                "price": str(money.to_decimal(variant.price)),
                "priceCurrency": settings.SHOP_CURRENCY,
                "availability": f"https://schema.org/{_availability(variant)}",
            }
            | ({"sku": variant.sku} if variant.sku else {})
            for variant in detail.variants
        ],
    }
    if row.brand:
        data["brand"] = {"@type": "Brand", "name": row.brand}
    if rating.count:
        data["aggregateRating"] = {
            "@type": "AggregateRating",
            "ratingValue": str(rating.average),
            "reviewCount": rating.count,
        }
    return mark_safe(json.dumps(data).translate(_ESCAPES))


def _availability(variant: Variant) -> str:
    if not variant.in_stock:
        return "OutOfStock"
    return "BackOrder" if variant.lacks() else "InStock"
