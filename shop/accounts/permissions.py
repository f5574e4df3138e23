"""Permissions and roles in words. A role is described from what it holds, so edits show."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib.auth.models import Group, Permission
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

USUAL = {
    "view": _("Can view %s"),
    "add": _("Can add %s"),
    "change": _("Can change %s"),
    "delete": _("Can delete %s"),
}
#: Those that allow more, or something other, than their name says.
MEANINGS = {
    "accounts.change_user": _("Can rename and block customers"),
    "accounts.delete_apitoken": _("Can revoke customers' API tokens"),
    "chat.change_conversation": _("Can answer chats"),
    "jobs.change_job": _("Can retry failing work"),
    "core.change_shop": _("Can change the shop's details, including its bank details"),
    "orders.add_order": _("Can take an order for a customer"),
    "orders.change_order": _(
        "Can change an order's address or items, which charges or refunds any difference"
    ),
    "orders.view_document": _("Can view all invoices and the sales reports"),
    "orders.view_order": _("Can view orders, each with its buyer, payments and invoices"),
    "reviews.change_question": _("Can answer and hide questions"),
    "reviews.change_review": _("Can hide reviews"),
}


def label(permission: Permission) -> str:
    """From the model, since the name that the database holds is not translated."""
    verb, words = _parts(permission)
    return str(USUAL[verb] % words) if verb else words


def describe(role: Group) -> list[str]:
    """What a role allows, a sentence each. Prefetch `permissions__content_type` for many."""
    by_verb: dict[str, list[str]] = defaultdict(list)
    for permission in role.permissions.all():
        verb, words = _parts(permission)
        by_verb[verb].append(words)
    listed = [USUAL[verb] % ", ".join(sorted(by_verb[verb])) for verb in USUAL if verb in by_verb]
    return [f"{each}." for each in (*by_verb[""], *listed)] or [gettext("Allows nothing.")]


class RolesField(forms.ModelMultipleChoiceField):
    """Each role with what it allows, for whoever hands them out."""

    def __init__(self, queryset: Any, **options: Any) -> None:
        super().__init__(queryset.prefetch_related("permissions__content_type"), **options)

    def label_from_instance(self, obj: Any) -> str:
        return format_html(
            '<strong>{}</strong> <span class="bo-quiet">{}</span>', obj, " ".join(describe(obj))
        )


def _parts(permission: Permission) -> tuple[str, str]:
    """One of the `USUAL` verbs and its things, or else no verb and a whole phrase."""
    kind = permission.content_type
    if (model := kind.model_class()) is None:
        return "", permission.name
    meta, codename = model._meta, permission.codename
    if own := MEANINGS.get(f"{kind.app_label}.{codename}") or dict(meta.permissions).get(codename):
        return "", str(own)
    verb, _underscore, thing = codename.partition("_")
    if verb in USUAL and thing == meta.model_name:
        return verb, str(meta.verbose_name_plural)
    return "", permission.name
