"""The admin's forms. They check with the services, and show a refusal beside its field."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.core.validators import URLValidator
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminRadioSelectWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
)

from shop.core.errors import ShopError
from shop.core.fields import EndInput, MoneyInput, StartInput
from shop.core.pictures.forms import PictureInput
from shop.sales import barcodes, combinations, descriptions, options, pickers, services, stock
from shop.sales.models import MAX_COUNT, Category, Picture, Product, Variant
from shop.sales.pictures import sizes


@contextmanager
def _as_form_error(*, by_field: bool = False) -> Iterator[None]:
    try:
        yield
    except ShopError as error:
        raise forms.ValidationError(
            {error.field: error.message} if by_field and error.field else error.message
        ) from None


def thumbnail(picture: Picture | None) -> str:
    if not picture or not picture.url:
        return ""
    return format_html(
        '<img src="{}" alt="" loading="lazy" referrerpolicy="no-referrer" '
        'style="width:48px;min-width:48px;height:48px;object-fit:cover;border-radius:6px">',
        next((url for _width, url in sizes.of(picture.url)), picture.url),
    )


class OptionsField(forms.CharField):
    widget = UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return options.as_typed(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[list[str]]:
        # An imported name may hold a colon, which must survive an edit of something else.
        if self.initial and not self.has_changed(self.initial, value):
            return list(self.initial)
        with _as_form_error():
            return options.parse(super().clean(value))


class ProductForm(forms.ModelForm):
    combine = forms.CharField(
        label=_("Options"),
        required=False,
        max_length=20_000,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        help_text=_(
            "One on each line, such as “Size: S, M, L” and “Colour: Red, Blue”. Saving makes the "
            "variants that are missing, up to 2,048. To add a size later, type only “Size: XL”."
        ),
    )
    combined_price = MoneyInput(
        label=_("Price of each"), required=False, widget=UnfoldAdminTextInputWidget
    )
    combined_stock = forms.IntegerField(
        label=_("Stock of each"),
        required=False,
        min_value=0,
        max_value=MAX_COUNT,
        widget=UnfoldAdminIntegerFieldWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if handle := self.fields.get("handle"):
            handle.required = False
            handle.help_text = _("The end of the page's address. Empty: made from the name.")
        if description := self.fields.get("description"):
            description.help_text = ""
            self.initial["description"] = descriptions.as_typed(self.instance.description)
            description.widget.attrs["data-html"] = descriptions.sanitise(self.instance.description)

    def clean_description(self) -> Any:
        typed = self.cleaned_data["description"].replace("\r\n", "\n")
        if typed == self.initial["description"].replace("\r\n", "\n").strip():
            return self.instance.description
        # For the editor, if the form comes back.
        shown = self.fields["description"].widget.attrs
        del shown["data-html"]
        with _as_form_error():
            descriptions.check(typed)
        shown["data-html"] = descriptions.from_typed(typed)
        return typed

    def clean_combine(self) -> combinations.Choices:
        with _as_form_error():
            return combinations.parse(self.cleaned_data["combine"])

    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        has_figures = {given.get("combined_price"), given.get("combined_stock")} != {None}
        if given.get("combine") == {} and has_figures:
            message = _("Type the options, or give the price and stock under Variants.")
            self.add_error("combine", message)
        return super().clean()

    def clean_handle(self) -> str:
        return services.as_handle(self.cleaned_data["handle"])

    class Meta:
        model = Product
        fields = ["name", "handle"]
        field_classes = {"categories": pickers.Several}
        widgets = {
            "tags": UnfoldAdminTextInputWidget,
            "seo_description": UnfoldAdminTextareaWidget({"rows": 2}),
        }


class VariantForm(forms.ModelForm):
    options = OptionsField(
        label=_("Options"),
        required=False,
        help_text=_(
            "Such as “Size: M; Colour: Blue”. Another size is another variant. Empty if there is "
            "no choice."
        ),
    )
    # Not the model's field, so that saving the form can never write it.
    counted = forms.IntegerField(
        label=_("Stock"),
        required=False,
        min_value=-MAX_COUNT,
        max_value=MAX_COUNT,
        widget=UnfoldAdminIntegerFieldWidget,
        help_text=_("Empty: not tracked, and always in stock."),
    )
    picture = forms.ModelChoiceField(
        Picture.objects.none(),
        label=_("Picture"),
        required=False,
        widget=UnfoldAdminRadioSelectWidget,
        help_text=_(
            "Automatic: the picture whose description names the option, or else the first. A new "
            "picture shows here once it is saved."
        ),
    )

    class Meta:
        model = Variant
        fields = ["options"]
        field_classes = {"sale_starts": StartInput, "sale_ends": EndInput}

    def __init__(self, *args: Any, pictures: Sequence[Picture] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        picture: Any = self.fields["picture"]
        picture.queryset = Picture.objects.filter(pk__in=[each.pk for each in pictures])
        # Given outright, or each variant would read them again.
        picture.choices = [("", _("Automatic")), *map(_picture_choice, pictures, count(1))]
        self.initial["counted"] = self.instance.stock
        self.fields["options"].initial = self.instance.options

    def clean(self) -> dict[str, Any] | None:
        if self.errors:
            return None
        names = ("regular_price", "compare_at_price", "sale_price", "sale_starts", "sale_ends")
        priced = Variant(**{name: self.cleaned_data[name] for name in names})
        with _as_form_error(by_field=True):
            services.check_variant(priced, self.changed_data)
            stock.check_level(
                self.cleaned_data["counted"], self.cleaned_data.get("backorders", False), "counted"
            )
        return super().clean()

    def clean_barcode(self) -> str:
        with _as_form_error():
            return barcodes.clean(self.cleaned_data["barcode"])


def _picture_choice(picture: Picture, number: int) -> tuple[int, str]:
    name = picture.alt or _("Picture %(number)s") % {"number": number}
    return picture.pk, format_html("{}{}", thumbnail(picture), truncatechars(name, 40))


class VariantFormSet(forms.BaseInlineFormSet):
    """A page of the variants. What is saved is those that were posted, wherever they now lie."""

    PAGE = 50

    def __init__(self, *args: Any, page: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        assert self.queryset is not None
        self.page = Paginator(self.queryset, self.PAGE).get_page(page)

    def get_queryset(self) -> Any:
        return super().get_queryset() if self.is_bound else self.page.object_list

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        return super().get_form_kwargs(index) | {"pictures": self._pictures}

    @cached_property
    def _pictures(self) -> list[Picture]:
        return list(self.instance.pictures.all()) if self.instance.pk else []

    def page_starts(self) -> Iterator[tuple[int, Variant]]:
        every: Any = self.page.paginator.object_list
        firsts = list(every.values_list("options", flat=True))[:: self.PAGE]
        return enumerate((Variant(options=each) for each in firsts), 1)

    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        kept = [
            form.instance
            for form in self.forms
            if (form.instance.pk or form.has_changed()) and form not in self.deleted_forms
        ]
        shown = {form.instance.pk for form in self.forms}
        stored = list(self.instance.variants.all()) if self.instance.pk else []
        unseen = [each for each in stored if each.pk not in shown]
        with _as_form_error():
            services.fit_together([*kept, *unseen], stored)
        if not unseen:
            self._check_option_names(kept, stored)

    def _check_option_names(self, variants: list[Variant], stored: list[Variant]) -> None:
        """Only here, where all are edited at once, are names that differ sure to be a slip."""
        before, after = (
            {options.names(each.options): each.options for each in some if each.is_active}
            for some in (stored, variants)
        )
        if len(after) > max(1, len(before)):
            one, *_rest, other = (options.display(v) or _("no options") for v in after.values())
            message = _(
                "Give every variant on sale the same option names. One has “%(one)s”, and "
                "another “%(other)s”."
            )
            raise forms.ValidationError(message % {"one": one, "other": other})

    def save_new(self, form: Any, commit: bool = True) -> Variant:
        form.instance.product = self.instance
        return self._store(form)

    def save_existing(self, form: Any, obj: Variant, commit: bool = True) -> Variant:
        return self._store(form)

    def _store(self, form: VariantForm) -> Variant:
        variant: Variant = form.instance
        level, is_counted = form.cleaned_data["counted"], "counted" in form.changed_data
        # What is owed must be cleared before backorders end, and they must start before any is.
        counts_first = variant.pk and not variant.backorders
        if is_counted and counts_first:
            stock.count({variant.pk: level})
        services.store_variant(variant)
        if is_counted and not counts_first:
            stock.count({variant.pk: level})
        return variant


class PictureFormSet(forms.BaseInlineFormSet):
    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        return super().get_form_kwargs(index) | {"values": self._values}

    @cached_property
    def _values(self) -> dict[str, set[int | None]]:
        """Each option value, with the pictures that its variants have."""
        found: dict[str, set[int | None]] = {}
        for variant in self.instance.variants.all() if self.instance.pk else ():
            for pair in variant.options:
                found.setdefault(options.display([pair]), set()).add(variant.picture_id)
        return found


class PictureForm(forms.ModelForm):
    # Any text, since the value may be one that this same form adds.
    shows = forms.CharField(label=_("Shows"), required=False, widget=UnfoldAdminSelectWidget)

    class Meta:
        model = Picture
        fields = ["file"]
        field_classes = {"file": PictureInput}

    def __init__(self, *args: Any, values: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        values = values or {}
        own = (value for value, pictures in values.items() if pictures == {self.instance.pk or 0})
        self.initial["shows"] = next(own, "")
        offered = sorted({"", *values, self.data.get(self.add_prefix("shows"), "")})
        self.fields["shows"].widget.choices = [(each, each or _("No option")) for each in offered]

    def clean_link(self) -> Any:
        if link := self.cleaned_data["link"]:
            URLValidator(schemes=["http", "https"])(link)
        return link

    def clean(self) -> dict[str, Any] | None:
        if not self.errors and not (self.cleaned_data["file"] or self.cleaned_data["link"]):
            raise forms.ValidationError(_("Upload a file or give a link."))
        if "file" in self.changed_data:
            self.instance.sized = ""
        elif "link" in self.changed_data and self.instance.link and self.cleaned_data.get("link"):
            # The file was copied from the old link, and would go on hiding the new one.
            self.cleaned_data["file"], self.instance.sized = False, ""
        return super().clean()


class CategoryForm(forms.ModelForm):
    class Meta:
        model = Category
        fields = ["name", "slug", "parent", "description", "picture", "position"]
        fields += ["seo_title", "seo_description"]
        labels = {"slug": _("Handle")}
        help_texts = {"slug": _("The end of its address.")}
        field_classes = {"parent": pickers.One}
        widgets = {"seo_description": UnfoldAdminTextareaWidget({"rows": 2})}

    def clean_parent(self) -> Any:
        with _as_form_error():
            services.check_parent(self.instance, self.cleaned_data["parent"])
        return self.cleaned_data["parent"]
