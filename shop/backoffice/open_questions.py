"""The page on which a question that the clerk could not answer becomes a policy's paragraph."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from chat.handoff import inbox
from chat.models import OpenQuestion
from shop.content import paragraphs, policies
from shop.content.models import Policy
from shop.core.errors import ShopError


class AnswerForm(forms.Form):
    heading = forms.CharField(
        label=_("Question"),
        max_length=300,
        help_text=_("This will be public. Take out anything personal, such as a name or a number."),
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    answer = forms.CharField(
        label=_("Answer"),
        max_length=4000,
        widget=widgets.UnfoldAdminTextareaWidget(attrs={"rows": 5, "autofocus": True}),
    )
    policy = forms.ModelChoiceField(
        policies.published().exclude(slug=paragraphs.QUESTIONS),
        label=_("Add it to"),
        required=False,
        empty_label=_("Questions and answers"),
        widget=widgets.UnfoldAdminSelectWidget,
    )


def url(key: str) -> str:
    return reverse("open_question", args=[key])


@admin.site.admin_view
def page(request: HttpRequest, key: str) -> HttpResponse:
    if not (inbox.may_read(request.user) and request.user.has_perm("content.change_policy")):
        raise PermissionDenied
    alike = OpenQuestion.objects.filter(key=key).order_by("-created")
    if not (latest := alike.first()):
        messages.info(request, gettext("That question has been dealt with."))
        return redirect("admin:index")
    if "dismiss" in request.POST:
        alike.delete()
        return redirect("admin:index")
    form = AnswerForm(request.POST or None, initial={"heading": latest.text})
    if form.is_valid():
        try:
            with transaction.atomic():
                # Of a form that is sent twice, only one finds the questions.
                if alike.delete()[0]:
                    _publish(request, **form.cleaned_data)
            return redirect("admin:index")
        except ShopError as refusal:
            form.add_error("policy", refusal.message)
    context = admin.site.each_context(request) | {
        "title": gettext("Answer in a policy"),
        "form": form,
        "question": latest,
    }
    return TemplateResponse(request, "admin/open_question.html", context)


def _publish(request: HttpRequest, heading: str, answer: str, policy: Any) -> None:
    policy = policy or paragraphs.questions_page(
        may_add=request.user.has_perm("content.add_policy")
    )
    paragraphs.add(policy, heading, answer)
    admin.site.get_model_admin(Policy).log_change(request, policy, "Added a paragraph.")
    messages.success(request, gettext("Added to “%s”. The clerk can quote it now.") % policy)
