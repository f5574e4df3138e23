from typing import Any, cast

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget

from shop.accounts.models import User
from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.reviews import questions, ratings
from shop.reviews.models import Question, Review
from shop.sales import inventory
from shop.sales.models import Product


class CustomersTextAdmin(ShopAdmin):
    """Staff can hide what a customer wrote, but not write, reword or delete it."""

    list_select_related = ["product", "user"]
    found_by = ["pk", "user"]
    actions = ["hide", "show"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> Any:
        """By their text, their customer or their product."""
        found, _repeats = super().get_search_results(request, queryset, search_term)
        if search_term.strip():
            products = inventory.search(Product.objects.all(), search_term)
            found |= queryset.filter(product__in=products)
        return found, False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Hide"), permissions=["change"])
    def hide(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        self.message_user(request, _("Hidden: %s.") % self.set_hidden(rows, True))

    @admin.action(description=_("Stop hiding"), permissions=["change"])
    def show(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        self.message_user(request, _("No longer hidden: %s.") % self.set_hidden(rows, False))

    def set_hidden(self, rows: QuerySet[Any], is_hidden: bool) -> int:
        return rows.update(is_hidden=is_hidden)

    @admin.display(description=_("text"))
    def excerpt(self, row: Review | Question) -> str:
        return truncatechars(row.text, 70) or "-"


@admin.register(Review)
class ReviewAdmin(CustomersTextAdmin):
    readonly_fields = ["product", "buyer", "created", "stars", "text"]
    fields = [*readonly_fields, "is_hidden"]
    list_display = ["stars", "excerpt", "product", "buyer", "state", "created"]
    list_select_related = ["product", "user", "order"]
    list_display_links = ["stars", "excerpt"]
    list_filter = ["rating", "is_hidden"]

    def save_model(self, request: HttpRequest, obj: Review, form: Any, change: bool) -> None:
        obj.save(update_fields=["is_hidden"])

    @transaction.atomic
    def set_hidden(self, rows: QuerySet[Any], is_hidden: bool) -> int:
        products = list(rows.values_list("product", flat=True))
        count = super().set_hidden(rows, is_hidden)
        ratings.refresh(products)
        return count

    @admin.display(description=_("customer"), ordering="user")
    def buyer(self, review: Review) -> str:
        if order := review.order:
            return _("%(email)s, as a guest (%(order)s)") % {"email": order.email, "order": order}
        return str(review.user)

    @admin.display(description=_("rating"), ordering="rating")
    def stars(self, review: Review) -> str:
        return ("★" * review.rating).ljust(5, "☆")

    @admin.display(description=_("status"), ordering="is_hidden")
    def state(self, review: Review) -> str:
        return badge("", _("Hidden")) if review.is_hidden else badge("public", _("Public"))


class UnansweredFilter(admin.SimpleListFilter):
    title = _("to do")
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("answer", _("Unanswered"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Question]) -> QuerySet[Question]:
        return queryset & questions.unanswered() if self.value() else queryset


@admin.register(Question)
class QuestionAdmin(CustomersTextAdmin):
    readonly_fields = ["product", "user", "created", "text", "answered_by"]
    fields = ["product", "user", "created", "text", "answer", "is_hidden", "answered_by"]
    list_display = ["excerpt", "product", "user", "state", "created"]
    list_filter = [UnansweredFilter, "is_hidden"]

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        hint = _("Emailed to the asker and, unless hidden, published with the question.")
        return super().get_form(
            request,
            obj,
            widgets={"answer": UnfoldAdminTextareaWidget(attrs={"rows": 5})},
            help_texts={"answer": hint},
            **kwargs,
        )

    def save_model(self, request: HttpRequest, obj: Question, form: Any, change: bool) -> None:
        if obj.answer:
            questions.answer(obj.pk, obj.answer, cast(User, request.user))
        obj.save(update_fields=["answer", "is_hidden"])

    @admin.display(description=_("status"))
    def state(self, question: Question) -> str:
        if question.is_hidden:
            return badge("", _("Hidden"))
        return (
            badge("public", _("Public"))
            if question.answer
            else badge("unanswered", _("Unanswered"))
        )
