import io

import pytest
from django.core.management import CommandError, call_command
from django.urls import path
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.schemas import openapi
from rest_framework.views import APIView

from tests.chat.site import urls
from tests.chat.site.api import Donation


def view(decorate=lambda cls: cls, **attributes):
    members = {"schema": AutoSchema(), "permission_classes": [], "post": lambda self, request: None}
    return decorate(type("View", (APIView,), members | attributes)).as_view()


class Timers(viewsets.GenericViewSet):
    schema, serializer_class, permission_classes = AutoSchema(), Donation, ()

    @action(["post"], detail=True)
    def restart(self, request, pk): ...


urlpatterns = [
    path("more/timers/<int:pk>/restart/", Timers.as_view({"post": "restart"})),
    path("more/answers/", view(extend_schema(responses=Donation))),
    path("more/foreign/", view(schema=openapi.AutoSchema())),
    *urls.urlpatterns,
    path("odd/bare/", view()),
    path("odd/loose/", view(extend_schema(request=dict, responses=Donation))),
    path("odd/guessed/", view(serializer_class=Donation)),
    path("odd/fine/", view(extend_schema(request=None, responses={204: None}))),
    path("odd/sign-out/", view(extend_schema(request=None, responses={204: None}))),
]


def listed(*arguments):
    call_command("list_tools", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def names(*arguments):
    return {line.split()[0] for line in listed(*arguments).partition("\n\n")[0].splitlines()}


def test_each_person_is_listed_the_tools_that_they_get(person):
    ann, boss = person(), person("boss", is_staff=True)
    assert names(ann.email) - names() == {
        "bookings_list",
        "bookings_create",
        "bookings_quote_create",
    }
    assert names(boss.email) == names(ann.email)
    assert names(boss.email, "--staff") == {
        "staff_shows_create",
        "staff_shows_retrieve",
        "staff_shows_partial_update",
    }
    with pytest.raises(CommandError, match="Only staff"):
        listed(ann.email, "--staff")
    with pytest.raises(CommandError, match="No user has"):
        listed("nobody@example.com")


def test_a_view_that_cannot_be_described_is_listed_only_where_it_was_asked_for(theatre, settings):
    settings.ROOT_URLCONF, settings.CLERK = __name__, {"PATHS": ["/more/"]}
    assert "  POST /more/foreign/  Its view's `schema` is not drf-spectacular's" in listed()
    settings.CLERK = {"PATHS": ["/odd/"]}
    assert "foreign" not in listed()


def test_arguments_that_nobody_described_are_flagged(theatre, settings):
    settings.ROOT_URLCONF, settings.CLERK = __name__, {"PATHS": ["/more/"]}
    text = listed()
    assert "/more/answers/\n  ! Its request has no schema" in text
    assert "/restart/\n  ! Its request is guessed from the view set's" in text


def test_missing_and_guessed_schemas_are_flagged(theatre, settings):
    settings.ROOT_URLCONF, settings.CLERK = __name__, {"PATHS": ["/odd/"]}
    text = listed()
    assert "/odd/bare/\n  ! Its result has no schema.\n  ! Its request has no schema" in text
    assert "/odd/loose/\n  ! Its request names no fields" in text
    assert "/odd/guessed/\n  ! Its request and its result are both guessed" in text
    assert "  POST /odd/sign-out/  Its path names signing in or out." in text
    assert "Flagged: 3." in text
    with pytest.raises(CommandError, match="flagged"):
        listed("--strict")
