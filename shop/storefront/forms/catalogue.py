"""Narrowing a list of products, and choosing a variant of one."""

from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shop.carts.services import MAX_QUANTITY
from shop.core import money
from shop.core.fields import MoneyInput
from shop.sales import options
from shop.sales.browsing import MAX_QUERY, Detail, Filters, Sort
from shop.sales.models import Variant
from shop.storefront.forms.base import Form, email_field

#: Starts the name of a parameter that filters by an option, as in `option.Size=M`.
OPTION = "option."


class FilterForm(Form):
    choice_gone = _("We can’t sort that way, so these are in the usual order.")

    q = forms.CharField(required=False, max_length=MAX_QUERY)
    min_price = MoneyInput(label=_("From"), required=False)
    max_price = MoneyInput(label=_("To"), required=False)
    in_stock = forms.BooleanField(label=_("In stock only"), required=False)
    sort = forms.ChoiceField(
        label=_("Sort by"),
        required=False,
        choices=[
            (Sort.RELEVANCE.value, _("Best match")),
            (Sort.NEWEST.value, _("Newest")),
            (Sort.BEST_SELLING.value, _("Best sellers")),
            (Sort.RATING.value, _("Top rated")),
            (Sort.PRICE.value, _("Price, low to high")),
            (Sort.PRICE_DESC.value, _("Price, high to low")),
            (Sort.NAME.value, _("Name")),
        ],
    )

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        self.query = query
        if not query.get("q"):
            menu = self.fields["sort"].widget
            menu.choices = menu.choices[1:]
        self.options = {
            name.removeprefix(OPTION): values
            for name, values in query.lists()
            if name.startswith(OPTION)
        }

    def clean(self) -> None:
        low, high = self.cleaned_data.get("min_price"), self.cleaned_data.get("max_price")
        if low and high is not None and high < low:
            self.add_error("max_price", _("Enter a price above the one in “From”."))

    def filters(self, category: str) -> Filters:
        """A field with a fault shows its message, and filters nothing."""
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if name != "sort"}
        return Filters(category=category, options=self.options, **given)

    @property
    def order(self) -> Sort:
        return Sort(self.cleaned_data.get("sort") or Sort.RELEVANCE)

    def option_groups(self, offered: dict[str, list[str]]) -> list[dict[str, Any]]:
        """A checkbox for each value on offer, and for each that is chosen, so it can be undone."""
        values: dict[str, dict[str, bool]] = defaultdict(dict)
        for name, each in offered.items():
            if len(each) > 1:
                values[name] = dict.fromkeys(each, False)
        for name, each in self.options.items():
            values[name] |= dict.fromkeys(each, True)
        return [
            {"name": name, "parameter": OPTION + name, "boxes": list(boxes.items())}
            | {"chosen": sum(boxes.values())}
            for name, boxes in values.items()
        ]

    def chips(self) -> list[tuple[str, str]]:
        """Each filter that is on, in words, with the query that has all the others."""
        given, chips = self.cleaned_data, []
        if given.get("in_stock"):
            chips.append((str(_("In stock")), self._without("in_stock")))
        for name, words in (("min_price", _("From %s")), ("max_price", _("Up to %s"))):
            if given.get(name) is not None:
                chips.append((words % money.display(given[name]), self._without(name)))
        for name, values in self.options.items():
            chips += [
                (f"{name}: {x}", self._without(OPTION + name, x)) for x in dict.fromkeys(values)
            ]
        return chips

    def _without(self, parameter: str, value: str | None = None) -> str:
        kept = [
            (name, each)
            for name, values in self.query.lists()
            for each in values
            if each and name != "page" and not (name == parameter and value in (None, each))
        ]
        return urlencode(kept)


class AddToCartForm(Form):
    """A group of choices for each option or, where options cannot tell the variants apart, one
    choice among the variants."""

    quantity = forms.IntegerField(
        label=_("Quantity"), min_value=1, max_value=MAX_QUANTITY, initial=1
    )

    def __init__(self, data: QueryDict | None, product: Detail, wanted: str = "") -> None:
        super().__init__(data)
        self.product = product.product
        groups, self.variants = _choices(product)
        self._values = list(groups.values())
        self.names = [f"option{number}" for number in range(len(groups))]
        sent = tuple(data.get(name) for name in self.names) if data else None
        first, self.shown = max(
            self.variants.items(),
            key=lambda each: (each[0] == sent, str(each[1].pk) == wanted, each[1] == product.usual),
        )
        for name, (label, values), value in zip(self.names, groups.items(), first, strict=True):
            self.fields[name] = forms.ChoiceField(
                label=label,
                choices=[(each, each) for each in values],
                initial=value,
                widget=forms.RadioSelect,
            )

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.names]

    def radios(self, values: tuple[str, ...]) -> list[str]:
        """The ids of the buttons that choose these values."""
        return [
            f"{field.auto_id}_{group.index(value)}"
            for field, group, value in zip(self.option_fields, self._values, values, strict=True)
        ]

    def clean(self) -> None:
        chosen = tuple(self.cleaned_data.get(name) for name in self.names)
        if chosen in self.variants:
            self.cleaned_data["variant"] = self.variants[chosen].pk
        elif sent := [value for name in self.names if (value := self.data.get(name))]:
            names = {"product": self.product, "choice": " / ".join(sent)}
            words = _("That combination is not available: %(product)s in %(choice)s.")
            self.errors.clear()
            self.add_error(None, words % names)


def _choices(product: Detail) -> tuple[dict[str, list[str]], dict[tuple, Variant]]:
    """Each group's values, and the variant that each combination of them stands for."""
    groups = product.options
    spelling = {
        options.key(name, value): (name, value) for name in groups for value in groups[name]
    }
    found: dict[tuple, Variant] = {}
    for variant in product.variants:
        own = dict(spelling.get(options.key(*pair), ("", "")) for pair in variant.options)
        if own.keys() == groups.keys():
            found[tuple(own[name] for name in groups)] = variant
    if len(found) == len(product.variants):
        return groups, found
    found = {
        (f"{n}. {each.label or each.sku}",): each for n, each in enumerate(product.variants, 1)
    }
    return {str(_("Version")): [label for (label,) in found]}, found


class StockAlertForm(Form):
    variant = forms.TypedChoiceField(label=_("Sold out"), coerce=int)
    email = email_field()

    def __init__(self, data: QueryDict | None, product: Detail, **initial: object) -> None:
        super().__init__(data, initial=initial, prefix="alert")
        # One that came back since the page was drawn is refused by the service, with the good news.
        sent = data.get("alert-variant") if data else None
        self.gone = [each for each in product.variants if not each.in_stock or str(each.pk) == sent]
        choice: Any = self.fields["variant"]
        choice.choices = [(each.pk, each.label or product.product.name) for each in self.gone]
