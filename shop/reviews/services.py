"""Reviews: by buyers only, one for each product, and public unless staff hide them."""

from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import NotFound, ShopError
from shop.orders.models import Order, OrderLine
from shop.reviews import products
from shop.reviews.models import Review
from shop.sales.browsing import average_rating
from shop.sales.models import Product, Summary


@dataclass(frozen=True)
class Rating:
    count: int
    #: To one decimal place. None while there is no review.
    average: Decimal | None


def public(product_id: int) -> QuerySet[Review]:
    """Newest first. Show each one's `author`, never its `user`."""
    return Review.objects.filter(product=product_id, is_hidden=False).select_related("user")


def rating(product: Product) -> Rating:
    sums = getattr(product, "summary", None) or Summary(reviews=0, stars=0)
    return Rating(sums.reviews, average_rating(sums.stars, sums.reviews))


def find(pk: int) -> Review:
    if review := Review.objects.select_related("user", "product").filter(pk=pk).first():
        return review
    raise NotFound(_("There is no such review. Check its id."))


def own(user: User | None, product_id: int) -> Review | None:
    if user is None:
        return None
    return Review.objects.filter(user=user, product__in=products.with_id(product_id)).first()


def has_bought(user: User | None, product_id: int) -> bool:
    """Whether the customer has paid for a unit that was not cancelled afterwards."""
    if user is None:
        return False
    lines = OrderLine.objects.filter(
        order__customer=user, product=product_id, quantity__gt=F("cancelled")
    )
    return (
        lines.filter(order__on_delivery=False).exclude(order__status=Order.Status.UNPAID).exists()
    )


@transaction.atomic
def write(user: User, product_id: int, rating: int, text: str = "") -> Review:
    """Publish a review, in place of the customer's earlier one. A hidden one stays hidden."""
    product = products.on_sale(product_id)
    if not has_bought(user, product.pk):
        raise ShopError("not_a_buyer", _("You can review a product once you have bought it."))
    draft = Review(rating=rating, text=text.strip())
    draft.clean_fields(exclude=["user", "product"])
    return Review.objects.update_or_create(
        user=user, product=product, defaults={"rating": draft.rating, "text": draft.text}
    )[0]


def delete(user: User, product_id: int) -> None:
    review = own(user, product_id)
    if review is None:
        raise NotFound(_("You have not reviewed that product."))
    if review.is_hidden:
        # The row stays, or writing it again would undo the hiding.
        Review.objects.filter(pk=review.pk).update(text="")
    else:
        review.delete()
