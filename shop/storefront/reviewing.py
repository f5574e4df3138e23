"""The form for a review, which a product's page and an order's both have."""

from django.contrib import messages
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _

from shop.reviews import services as reviews
from shop.reviews.models import Review
from shop.storefront.forms.account import ReviewForm
from shop.storefront.submissions import once, submit


def review_form(
    review: Review | None, data: QueryDict | None = None, prefix: str = "review"
) -> ReviewForm:
    written = {"rating": review.rating, "text": review.text} if review else {}
    return ReviewForm(data, initial=written, prefix=prefix)


def save_or_delete(
    request: HttpRequest, form: ReviewForm, buyer: reviews.Buyer, product: int
) -> bool:
    if "delete" in request.POST:
        once(request, lambda _shopper: reviews.delete(buyer, product))
        messages.success(request, _("We’ve deleted your review."))
    elif submit(request, form, lambda _shopper: reviews.write(buyer, product, **form.cleaned_data)):
        messages.success(request, _("Thank you for your review."))
    else:
        return False
    return True
