"""Reviews: by buyers only, one for each product, and public unless staff hide them."""

from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import User
from shop.core.errors import NotFound, ShopError
from shop.orders.models import Order, OrderLine
from shop.reviews import products, ratings
from shop.reviews.models import Review
from shop.sales.browsing import average_rating
from shop.sales.models import Product, Summary

#: A guest is known only by their order.
Buyer = User | Order


@dataclass(frozen=True)
class Rating:
    count: int
    #: To one decimal place. None while there is no review.
    average: Decimal | None


def public(product_id: int) -> QuerySet[Review]:
    """Newest first. Show each one's `author`, never its `user`."""
    return Review.objects.filter(product=product_id, is_hidden=False).select_related(
        "user", "order"
    )


def rating(product: Product) -> Rating:
    sums = getattr(product, "summary", None) or Summary(reviews=0, stars=0)
    return Rating(sums.reviews, average_rating(sums.stars, sums.reviews))


def find(pk: int) -> Review:
    if review := Review.objects.select_related("user", "product").filter(pk=pk).first():
        return review
    raise NotFound(_("There is no such review. Check its id."))


def buyer_of(order: Order) -> Buyer:
    return order.customer or order


def draft(buyer: Buyer) -> Review:
    return Review(user=buyer) if isinstance(buyer, User) else Review(order=buyer)


def written_by(buyer: Buyer) -> QuerySet[Review]:
    """As a customer or as a guest: one person's are those under one email address."""
    if isinstance(buyer, User):
        return Review.objects.filter(Q(user=buyer) | Q(order__email__in=emails.verified(buyer)))
    return Review.objects.filter(Q(order__email=buyer.email) | Q(user__email=buyer.email))


def may_change(buyer: Buyer, review: Review) -> bool:
    """One of `written_by`. An order proves no address, so it reaches only its own."""
    return isinstance(buyer, User) or review.order_id == buyer.pk


def own(buyer: Buyer | None, product_id: int) -> Review | None:
    if buyer is None:
        return None
    return written_by(buyer).filter(product__in=products.with_id(product_id)).first()


def has_bought(buyer: Buyer | None, product_id: int) -> bool:
    return buyer is not None and _bought(buyer).filter(product=product_id).exists()


def reviewable(order: Order) -> dict[Product, Review | None]:
    """Its products that its buyer may review, each with any review that they have written."""
    lines = _bought(order).filter(product__status=Product.Status.ACTIVE).select_related("product")
    bought = [line.product for line in lines if line.product]
    theirs = written_by(buyer_of(order)).filter(product__in=bought).reverse()
    written = {review.product_id: review for review in theirs}
    return {product: written.get(product.pk) for product in bought}


@transaction.atomic
def write(buyer: Buyer, product_id: int, rating: int, text: str = "") -> Review:
    """Publish a review, in place of the buyer's earlier one. A hidden one stays hidden."""
    product = products.on_sale(product_id)
    if not has_bought(buyer, product.pk):
        raise ShopError("not_a_buyer", _("You can review a product once you have bought it."))
    ratings.lock(product.pk)
    review = _to_change(buyer, product.pk) or draft(buyer)
    review.product, review.rating, review.text = product, rating, text.strip()
    review.clean_fields(exclude=["user", "order", "product"])
    review.save(update_fields=["rating", "text"] if review.pk else None)
    return review


def delete(buyer: Buyer, product_id: int) -> None:
    review = _to_change(buyer, product_id)
    if review is None:
        raise NotFound(_("You have not reviewed that product."))
    if review.is_hidden:
        # The row stays, or writing it again would undo the hiding.
        Review.objects.filter(pk=review.pk).update(text="")
    else:
        review.delete()


def _bought(buyer: Buyer) -> QuerySet[OrderLine]:
    """The lines with a unit that was paid for, and not cancelled afterwards."""
    whose = Q(order__customer=buyer) if isinstance(buyer, User) else Q(order=buyer)
    lines = OrderLine.objects.filter(whose, quantity__gt=F("cancelled"), order__on_delivery=False)
    return lines.exclude(order__status=Order.Status.UNPAID)


def _to_change(buyer: Buyer, product_id: int) -> Review | None:
    review = own(buyer, product_id)
    if review and not may_change(buyer, review):
        words = _("You have already reviewed this, from another order or from your account.")
        raise ShopError("already_reviewed", words)
    return review
