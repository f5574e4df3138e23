import io

import pytest
from django.core.management import CommandError, call_command
from django.urls import path
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework.views import APIView

from tests.chat.site import urls
from tests.chat.site.api import Donation


def view(decorate=lambda cls: cls, **attributes):
    members = {"schema": AutoSchema(), "permission_classes": [], "post": lambda self, request: None}
    return decorate(type("View", (APIView,), members | attributes)).as_view()


urlpatterns = [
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
