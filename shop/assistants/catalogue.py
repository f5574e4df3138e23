"""How an assistant with no token, and so no cart, gets a shopper to the checkout."""

from collections import Counter
from typing import Annotated, Any

from pydantic import BaseModel, Field

from agentcore import Result, hints
from shop.carts import links
from shop.carts import services as carts
from shop.sales.models import Variant


class Item(BaseModel, extra="forbid"):
    variant: int = Field(ge=1, lt=10**18, description="A variant's id, from products_retrieve.")
    quantity: int = Field(1, ge=1, le=carts.MAX_QUANTITY)


@hints(title="Link to a filled cart")
def cart_link(
    items: Annotated[list[Item], Field(min_length=1, max_length=carts.MAX_LINES)],
) -> Result:
    """A link that opens a cart with these items. Give it to the user, who checks out there."""
    quantities: Counter[int] = Counter()
    for item in items:
        quantities[item.variant] += item.quantity
    found = Variant.objects.select_related("product").in_bulk(quantities)
    listed: list[dict[str, Any]] = []
    for pk, quantity in quantities.items():
        variant = found.get(pk)
        if not (variant and variant.for_sale):
            return Result(ok=False, data=f"No variant with the id {pk} is for sale.")
        if not variant.in_stock:
            return Result(ok=False, data=f"{variant} is sold out.")
        if variant.limit is not None and quantity > variant.limit:
            return Result(ok=False, data=f"Only {variant.limit} of {variant} can be bought.")
        listed.append({"name": str(variant), "quantity": quantity})
    return Result(ok=True, data={"url": links.link(quantities), "items": listed})
