"""Saving a form changes only what was typed into it, though the row has changed since it was drawn.

A page carries, in `seen`, a digest of each value that it showed. A field that was left alone takes
the row's newer value. One that both sides changed comes back with a message, and so does an edited
inline row that someone deleted. The page that comes back has seen the row as it is.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Model
from django.template.defaultfilters import truncatechars
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from shop.core import preview_etag

_LONGEST_SHOWN = 1000


def seen(drawn: Iterable["MergingForm"]) -> str:
    return " ".join(
        _digest(form.edited, field, _stored(field))
        for form in drawn
        if form.edited
        for field in _compared(form)
    )


class MergingForm(forms.BaseForm):
    #: The row whose values the fields start with, once `merge` has been called.
    edited: Model | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        #: By field, or under None for the whole form.
        self.objections: dict[str | None, str] = {}

    def clean(self) -> dict[str, Any] | None:
        try:
            return super().clean()
        finally:
            # Whatever else is wrong, since the page that comes back will not object again.
            for name, message in self.objections.items():
                self.add_error(name, message)

    def is_untouched(self, row: Model) -> bool:
        return all(self._saw(row, field, _typed(field)) for field in _compared(self))

    def merge(self, row: Model) -> None:
        self.edited = row
        if not self.data.get("seen"):
            return
        for field in _compared(self):
            stored, typed = _stored(field), _typed(field)
            if stored == typed or self._saw(row, field, stored):
                continue
            if self._saw(row, field, typed):
                self.data = data = self.data.copy()  # type: ignore[attr-defined]
                for name, values in _as_posted(field).items():
                    data.setlist(name, values)
            else:
                self.objections[field.name] = _(
                    "%(field)s changed to %(value)s while this page was open. Check what you "
                    "entered, and save again to replace it."
                ) % {"field": field.label, "value": _in_words(field, stored)}

    def _saw(self, row: Model, field: forms.BoundField, value: list[str]) -> bool:
        return _digest(row, field, value) in self.data.get("seen", "")


class MergingModelForm(MergingForm, forms.ModelForm):
    """Goes in front of any model form. Its row must have been read under a lock."""

    #: Why the whole form is to come back unsaved.
    refusal: str | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.refusal:
            self.objections[None] = self.refusal
        if self.instance.pk:
            self.merge(self.instance)


class MergingFormSet(forms.BaseInlineFormSet):
    """Goes in front of any inline formset whose forms are `MergingModelForm`s."""

    form: Any
    model: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._revived: range = range(0)
        if self.is_bound and self.instance.pk:
            self._follow_deletions()

    @cached_property
    def _rows(self) -> dict[str, Model]:
        """All at once and by id, which is the order in which a checkout locks variants."""
        rows: Any = super().get_queryset()
        locked = rows.select_for_update(of=["self"], no_key=True).order_by("pk")
        return {str(row.pk): row for row in locked}

    def get_queryset(self) -> Any:
        """The rows that were posted, since the admin pairs them with the forms by position."""
        if not (self.is_bound and self.instance.pk):
            return super().get_queryset()
        ids = map(self._posted_id, range(self.initial_form_count()))
        return [self._rows[pk] for pk in ids if pk in self._rows]

    def clean(self) -> None:
        for index in self._revived:
            message = _("Someone deleted this while the page was open. Save again to add it back.")
            form = self.forms[index]
            form.add_error(next(_compared(form)).name, message)
        super().clean()

    def _posted_id(self, index: int) -> str:
        return str(self.data.get(f"{self.add_prefix(index)}-id", ""))

    def _follow_deletions(self) -> None:
        """Django would refuse a deleted row's hidden id, on every send and with no word of why."""
        old, total = self.initial_form_count(), self.total_form_count()
        left = [at for at in range(min(old, total)) if self._posted_id(at) in self._rows]
        gone = [at for at in range(min(old, total)) if at not in left]
        if not gone:
            return
        edited = [at for at in gone if self._was_edited(at)]
        order = [*left, *edited, *range(old, total)]
        self._revived = range(len(left), len(left) + len(edited))
        data, files = (self._renumbered(each, order) for each in (self.data, self.files))
        data.update({f"{self.add_prefix(at)}-id": "" for at in self._revived})
        data[f"{self.prefix}-INITIAL_FORMS"] = str(len(left))
        data[f"{self.prefix}-TOTAL_FORMS"] = str(len(order))
        self.data, self.files = data, files
        del self.management_form

    def _was_edited(self, index: int) -> bool:
        prefix = self.add_prefix(index)
        form = self.form(self.data, prefix=prefix)
        row = self.model(pk=self._posted_id(index))
        uploads = any(name.startswith(f"{prefix}-") for name in self.files)
        return not self.data.get(f"{prefix}-DELETE") and (uploads or not form.is_untouched(row))

    def _renumbered(self, values: Any, order: list[int]) -> Any:
        places = {str(old): new for new, old in enumerate(order)}
        moved: MultiValueDict[str, Any] = MultiValueDict()
        for name, several in dict(values).items():
            index, _dash, field = name.removeprefix(f"{self.prefix}-").partition("-")
            if not index.isdigit():
                moved.setlist(name, several)
            elif index in places:
                moved.setlist(f"{self.add_prefix(places[index])}-{field}", several)
        return moved


def _compared(form: forms.BaseForm) -> Iterator[forms.BoundField]:
    """A file field needs no care: left alone, it sends nothing."""
    for field in form:
        if not (
            field.is_hidden or isinstance(field.field, forms.FileField) or field.name == "DELETE"
        ):
            yield field


def _digest(row: Model, field: forms.BoundField, value: list[str]) -> str:
    return preview_etag.fingerprint([row._meta.label, str(row.pk), field.name, value])[:12]


def _as_posted(field: forms.BoundField) -> dict[str, list[str]]:
    """What a browser sends for the row's own value."""
    # The admin wraps a relation's widget in its links.
    widget: Any = getattr(field.field.widget, "widget", field.field.widget)
    name = field.html_name
    value = field.field.prepare_value(field.initial)
    if isinstance(widget, forms.CheckboxInput):
        return {name: ["on"] if value else [""]}
    if isinstance(widget, forms.MultiWidget):
        parts = widget.get_context(name, value, None)["widget"]["subwidgets"]
        return {part["name"]: [part["value"] or ""] for part in parts}
    shown = widget.format_value(value)
    return {name: shown if isinstance(shown, list) else [str(shown or "")]}


def _stored(field: forms.BoundField) -> list[str]:
    return _read(field, MultiValueDict(_as_posted(field)))


def _typed(field: forms.BoundField) -> list[str]:
    return _read(field, field.form.data)


def _read(field: forms.BoundField, data: Any) -> list[str]:
    """A field's value, without what a browser may change on the way: line ends, and order."""
    value = field.field.widget.value_from_datadict(data, MultiValueDict(), field.html_name)
    several = value if isinstance(value, list) else [value]
    texts = [str(each).replace("\r\n", "\n").strip() for each in several if each]
    return sorted(filter(None, texts))


def _in_words(field: forms.BoundField, value: list[str]) -> str:
    kind = field.field
    if isinstance(kind, forms.BooleanField):
        return _("yes") if value else _("no")
    if isinstance(kind, forms.ModelChoiceField) and kind.queryset is not None:
        value = list(map(str, kind.queryset.filter(pk__in=value)))
    elif isinstance(kind, forms.ChoiceField):
        choices: Any = kind.choices
        value = [str(label) for key, label in choices if str(key) in value and key != ""]
    return truncatechars(", ".join(value), _LONGEST_SHOWN) or _("nothing")
