"""A product's page, and what is done on it."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import hints
from shop.carts import services as carts
from shop.core import money
from shop.discovery import bought, related
from shop.representations.cart import describe_cart
from shop.reviews import favourites, questions
from shop.reviews import services as reviews
from shop.reviews.models import Review
from shop.sales import browsing, descriptions, stock_alerts
from shop.sales.browsing import Detail
from shop.sales.models import Picture, Variant, product_url
from shop.sales.stock import delay
from shop.storefront import layout, structured
from shop.storefront.forms.account import QuestionForm
from shop.storefront.forms.catalogue import AddToCartForm, StockAlertForm
from shop.storefront.pages import for_customers, paginate, public
from shop.storefront.reviewing import review_form, save_or_delete
from shop.storefront.submissions import once, posted, submit
from shop.storefront.unsent import is_background

#: With this many left or fewer, the page says how many.
FEW = 5
VOICES_PER_PAGE = 8
RELATED = 4


@public
def product(request: HttpRequest, handle: str) -> HttpResponse:
    detail = browsing.detail(handle=handle)
    form = AddToCartForm(posted(request), detail, request.GET.get("variant", ""))

    def add(shopper: Shopper) -> None:
        carts.add(shopper, form.cleaned_data["variant"], form.cleaned_data["quantity"])

    done = submit(request, form, add)
    if request.method == "POST" and is_background(request):
        return (
            _added(request, form)
            if done
            else render(request, "storefront/not_added.html", {"form": form})
        )
    if done:
        messages.success(request, _("%s is in your cart.") % detail.product.name)
        return redirect("cart")
    return _show(request, detail, form=form)


@public
def related_products(request: HttpRequest, handle: str) -> HttpResponse:
    """The product's page fetches these when its foot comes near, so it never waits for them."""
    product = browsing.detail(handle=handle).product
    context = {"product": product, "related": related.both(product.pk, RELATED)}
    return render(request, "storefront/related.html", context)


@public
def stock_alert(request: HttpRequest, handle: str) -> HttpResponse:
    detail = browsing.detail(handle=handle)
    form = StockAlertForm(posted(request), detail)

    def create(shopper: Shopper) -> None:
        stock_alerts.create(shopper, form.cleaned_data["variant"], form.cleaned_data["email"])

    if submit(request, form, create):
        messages.success(request, _("We will email you when it is back."))
    elif form.is_bound:
        chosen = AddToCartForm(None, detail, form["variant"].data or "")
        return _show(request, detail, form=chosen, alert_form=form)
    return redirect(product_url(handle))


@for_customers
def review(request: HttpRequest, user: User, handle: str) -> HttpResponse:
    detail = browsing.detail(handle=handle)
    pk = detail.product.pk
    form = review_form(reviews.own(user, pk), posted(request))
    if not save_or_delete(request, form, user, pk) and form.is_bound:
        return _show(request, detail, review_form=form)
    return redirect(product_url(handle))


@for_customers
def question(request: HttpRequest, user: User, handle: str) -> HttpResponse:
    detail = browsing.detail(handle=handle)
    pk, form = detail.product.pk, QuestionForm(posted(request), prefix="question")
    if submit(request, form, lambda _shopper: questions.ask(user, pk, **form.cleaned_data)):
        messages.success(request, _("Thank you. We will email you the answer."))
    elif form.is_bound:
        return _show(request, detail, question_form=form)
    return redirect(product_url(handle))


@for_customers
def favourite(request: HttpRequest, user: User, handle: str) -> HttpResponse:
    pk = browsing.detail(handle=handle).product.pk
    if request.method == "POST":
        change = favourites.remove if "remove" in request.POST else favourites.add
        once(request, lambda _shopper: change(user, pk))
    return redirect(product_url(handle))


def _added(request: HttpRequest, form: AddToCartForm) -> HttpResponse:
    cart, variant = describe_cart(Shopper.of(request)), form.shown.pk
    lines = [each for each in cart["lines"] if each["variant"] == variant]
    context = {"lines": lines, "cart_count": cart["count"], "hints": cart["hints"]}
    return render(request, "storefront/added.html", context)


def _show(request: HttpRequest, detail: Detail, **faulty: Any) -> HttpResponse:
    pk, shopper = detail.product.pk, Shopper.of(request)
    user = shopper.user
    form = faulty.get("form") or AddToCartForm(None, detail)
    tree, rating = layout.current().tree, reviews.rating(detail.product)
    paths = [tree.path(each) for each in detail.product.categories.values_list("pk", flat=True)]
    written: QuerySet[Review] | list[Review] = reviews.public(pk) if rating.count else []
    context = {
        "product": detail.product,
        **_choices(detail, form),
        "description": descriptions.sanitise(detail.product.description),
        "summary": descriptions.plain(detail.product.description),
        "trail": max(paths, key=len, default=[]),
        "form": form,
        "shown": _offer(form.shown),
        "sold_out": not any(each.in_stock for each in detail.variants),
        "prices_differ": len({each.price for each in detail.variants}) > 1,
        "structured_data": structured.product(detail, rating),
        "rating": rating,
        "offer_hints": hints.for_product(shopper, detail.product, detail.variants),
        "alert_form": StockAlertForm(
            None, detail, variant=form.shown.pk, email=user and user.email
        ),
        "bought": bought.of_product(shopper, pk),
        "reviews": paginate(request, written, "reviews", VOICES_PER_PAGE),
        "questions": paginate(request, questions.visible(pk, user), "questions", VOICES_PER_PAGE),
    }
    own = _for_customer(user, pk) if user else {}
    return render(request, "storefront/product.html", context | own | faulty)


def _choices(detail: Detail, form: AddToCartForm) -> dict[str, Any]:
    """The gallery, which starts at the chosen variant's picture, and what each choice shows."""
    opening = detail.gallery.of(form.shown)
    pictures = sorted(detail.pictures, key=lambda picture: picture != opening)
    places: dict[Picture | None, int] = {picture: at for at, picture in enumerate(pictures)}
    offers, others = [], []
    for values, variant in form.variants.items():
        place = places.get(detail.gallery.of(variant), 0)
        offers.append({"options": values, "picture": place} | _offer(variant))
        if place:
            others.append((form.radios(values), place))
    return {"pictures": pictures, "offers": offers, "other_pictures": others}


def _for_customer(user: User, pk: int) -> dict[str, Any]:
    review = reviews.own(user, pk)
    return {
        "is_favourite": favourites.has(user, pk),
        "own_review": review,
        "can_review": reviews.has_bought(user, pk),
        "review_form": review_form(review),
        "question_form": QuestionForm(prefix="question"),
    }


def _offer(variant: Variant) -> dict[str, Any]:
    """What the page says of a variant."""
    level, stock = "plenty", _("In stock")
    if not variant.in_stock:
        level, stock = "none", _("Sold out")
    elif later := delay(variant):
        level, stock = "low", later
    elif variant.stock and variant.stock <= FEW:
        level = "low"
        stock = ngettext("Only %s left", "Only %s left", variant.stock) % variant.stock
    price = variant.price
    return {
        "id": variant.pk,
        "label": variant.label,
        "price": money.display(price),
        "was": money.display(was) if (was := variant.struck_out(price)) else "",
        "level": level,
        "stock": stock,
    }
