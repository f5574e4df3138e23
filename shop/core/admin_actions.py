"""Buttons on a row's page that call a service: by POST, behind a permission, and only once.

An action has a view of its own, outside the transaction that Django puts round a change view, so
the gateway calls that follow its commit have run by the time that it answers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from unfold import widgets

from shop.core import preview_etag
from shop.core.admin_forms import merging, sending
from shop.core.errors import ShopError

_WIDGETS: dict[Any, Any] = {
    forms.CheckboxInput: widgets.UnfoldBooleanWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.URLInput: widgets.UnfoldAdminTextInputWidget,
}


class ActionForm(merging.MergingForm, forms.Form):
    """What an action asks about `row`. With no fields, it only asks to be confirmed."""

    def __init__(self, row: Any, data: Any = None) -> None:
        super().__init__(data)
        self.row = row
        self.prepare()
        for field in self.fields.values():
            if isinstance(field, forms.ChoiceField):
                field.widget = widgets.UnfoldAdminSelectWidget(choices=field.choices)
            elif themed := _WIDGETS.get(type(field.widget)):
                field.widget = themed(attrs=field.widget.attrs)

    def prepare(self) -> None:
        """Add the fields that depend on the row. If they edit its values, `merge` it too."""

    @property
    def other_fields(self) -> list[forms.BoundField]:
        """Those that no table of items holds."""
        return list(self)

    def explain(self) -> Sequence[str]:
        """Sentences to read before sending the form."""
        return ()


@dataclass(frozen=True)
class RowAction:
    name: str
    title: Any
    permission: str
    #: Given the row, the form's values and the member of staff. Says what it did, in sentences.
    perform: Callable[[Any, dict[str, Any], Any], Sequence[str]]
    #: Without one, the button acts at once.
    form: Callable[[Any, Any], ActionForm] | None = None
    #: Whether to show the button. The service has the last word.
    when: Callable[[Any], object] = lambda row: True
    #: Offer to show what would happen, by doing it and undoing it.
    preview: bool = False
    style: str = ""
    #: Its title for a row, where that depends on the row.
    title_for: Callable[[Any], Any] | None = None

    def on(self, row: Model) -> "RowAction":
        return replace(self, title=self.title_for(row)) if self.title_for else self

    @property
    def asks_first(self) -> bool:
        """For templates, which would call the form's class."""
        return self.form is not None

    def url(self, row: Model) -> str:
        meta = row._meta
        return reverse(f"admin:{meta.app_label}_{meta.model_name}_act", args=[row.pk, self.name])


class _Unfinished(Exception):
    """Undoes the attempt, and with it the use of the form's key."""

    def __init__(self, steps: Sequence[str] = ()) -> None:
        self.steps = steps


def run(
    request: HttpRequest, owner: admin.ModelAdmin, row: Model, action: RowAction
) -> HttpResponse:
    if not request.user.has_perm(action.permission):
        raise PermissionDenied
    action, back = action.on(row), _way_back(request, row)
    form = (action.form or ActionForm)(row, request.POST if request.method == "POST" else None)
    steps: Sequence[str] = ()
    refused = None
    if form.is_bound:
        try:
            _attempt(request, owner, action, form)
            return HttpResponseRedirect(back)
        except _Unfinished as unfinished:
            steps = unfinished.steps
        except ShopError as refusal:
            if not action.asks_first:
                messages.error(request, refusal.message)
                return HttpResponseRedirect(back)
            refused = refusal
            form.add_error(refusal.field if refusal.field in form.fields else None, refusal.message)
    context = owner.admin_site.each_context(request) | {
        "title": action.title,
        "opts": row._meta,
        "original": row,
        "action": action,
        "form": form,
        "back": back,
        **sending.keys(request, refused),
        "seen": merging.seen([form]),
        "steps": steps,
        "agreed": preview_etag.fingerprint(steps) if steps else "",
        "moved": bool(steps) and "preview" not in request.POST,
    }
    return TemplateResponse(request, "admin/row_action.html", context)


def _attempt(
    request: HttpRequest, owner: admin.ModelAdmin, action: RowAction, form: ActionForm
) -> None:
    done: list[str] = []

    def write() -> None:
        # Checked here, since the first of two sends may have made the second invalid.
        if not form.is_valid():
            raise _Unfinished
        done.extend(action.perform(form.row, form.cleaned_data, request.user))
        agreed = request.POST.get("agreed")
        if "preview" in request.POST or (agreed and agreed != preview_etag.fingerprint(done)):
            raise _Unfinished(done)
        owner.log_change(request, form.row, str(action.title))

    if not request.POST.get("once"):
        raise PermissionDenied
    sending.once(request, write)
    if done:
        messages.success(request, " ".join(done))


def asked_way_back(request: HttpRequest) -> str:
    """The page of this site that the link to this one named in `next`, if any."""
    wanted = request.GET.get("next", "")
    is_here = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_here else ""


def _way_back(request: HttpRequest, row: Model) -> str:
    own_page = f"admin:{row._meta.app_label}_{row._meta.model_name}_change"
    return asked_way_back(request) or reverse(own_page, args=[row.pk])
