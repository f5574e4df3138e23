"""Narrowing the list of orders."""

from datetime import date
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from shop.core.errors import Invalid
from shop.orders import search
from shop.orders.models import Order
from shop.orders.reports import Period


class ToDoFilter(admin.SimpleListFilter):
    title = _("to do")
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [
            ("ship", _("Ready to ship")),
            ("repack", _("Changed since packing")),
            ("cash", _("Cash to come in")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if self.value() == "cash":
            return search.awaiting_cash(queryset)
        if self.value() == "repack":
            return queryset.filter(needs_repacking=True)
        return search.to_ship(queryset) if self.value() else queryset


class StatusFilter(admin.SimpleListFilter):
    """By what the list shows, which is the outcome where there is one."""

    title = _("status")
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [*Order.Status.choices, *Order.Outcome.choices]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        word = self.value()
        return search.reading_as(queryset, word) if word else queryset


class DayFilter(admin.SimpleListFilter):
    """One end of the days on which orders were placed. Its field is above the list."""

    title = _("placed")
    template = "admin/parts/nothing.html"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("", "")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if not (text := self.value()):
            return queryset
        try:
            day = date.fromisoformat(text)
            Period(day, day)  # It refuses a day that is implausible.
        except (ValueError, Invalid) as error:
            raise IncorrectLookupParameters from error
        return search.placed(queryset, **{str(self.parameter_name): day})


class SinceFilter(DayFilter):
    parameter_name = "since"


class UntilFilter(DayFilter):
    parameter_name = "until"
