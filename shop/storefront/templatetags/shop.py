"""`{% load shop %}`. Each of these modules adds its filters and tags to `register`."""

from shop.storefront.tags import (  # noqa: F401
    amounts,
    catalogue,
    checkout,
    dates,
    order_actions,
    orders,
    pages,
    register,
    statuses,
    values,
)
