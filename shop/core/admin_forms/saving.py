"""A model's add and change pages, which lose nothing, act once and overwrite nothing unseen."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.contrib.admin.utils import unquote
from django.http import HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from shop.core.admin_forms import merging, sending, uploads
from shop.core.admin_forms.merging import MergingFormSet, MergingModelForm
from shop.core.errors import ShopError


class _Invalid(Exception):
    """Undoes the use of the form's key."""

    def __init__(self, page: HttpResponse) -> None:
        self.page = page


class SafeSaving(ModelAdmin):
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        view = partial(super().changeform_view, request, object_id, *args, **kwargs)
        if request.method != "POST":
            return view()
        try:
            uploads.restore(request)
            return self._save_once(request, object_id, view)
        except _Invalid as invalid:
            page: Any = invalid.page
        except ShopError as refusal:
            request.refusal = refusal  # type: ignore[attr-defined]
            page = view()
        for form in _forms(getattr(page, "context_data", {})):
            uploads.offer_again(request, form)
        return page

    def _save_once(
        self, request: HttpRequest, object_id: str | None, view: Callable[[], Any]
    ) -> Any:
        response = None

        def save() -> int | None:
            nonlocal response
            if object_id and (row := self.get_object(request, unquote(object_id))):
                # Before Django reads it, so that what is saved is merged with the latest.
                list(self.model._base_manager.select_for_update(no_key=True).filter(pk=row.pk))
            response = view()
            if not (saved := getattr(request, "saved", None)):
                raise _Invalid(response)
            return int(saved.pk)

        pk = sending.once(request, save, may_differ=bool(object_id))
        if response is not None:
            return response
        if (row := self.get_object(request, str(pk))) is None:  # It has since been deleted.
            return self.response_post_save_add(request, None)
        return (self.response_change if object_id else self.response_add)(request, row)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        request.saved = form.instance  # type: ignore[attr-defined]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        refusal = getattr(request, "refusal", None)
        own = super().get_form(request, *args, **kwargs)
        return type(own.__name__, (MergingModelForm, own), {"refusal": refusal and refusal.message})

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Iterator[Any]:
        for own, inline in super().get_formsets_with_inlines(request, obj):
            form = type(own.form.__name__, (MergingModelForm, own.form), {})
            yield type(own.__name__, (MergingFormSet, own), {"form": form}), inline

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> Any:
        context |= sending.keys(request, getattr(request, "refusal", None))
        if kwargs.get("change"):
            context["seen"] = merging.seen(_forms(context))
        return super().render_change_form(request, context, *args, **kwargs)


def _forms(context: dict[str, Any]) -> Iterator[Any]:
    if "adminform" in context:
        yield context["adminform"].form
        for inline in context["inline_admin_formsets"]:
            yield from inline.formset
