"""A secret in another site's result reaches no model, card, transcript or trace."""

import json

import pytest
from django.core.management import CommandError
from django.urls import path
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from agentcore.redaction import mask, names_a_secret
from chat.models import Approval, Entry, Memory, Trace
from tests.chat.site import urls
from tests.chat.site.fixtures import CLERK
from tests.chat.test_list_tools import listed
from tests.scripted_model import call


class Device(serializers.Serializer):
    pushToken = serializers.CharField()


class Profile(serializers.Serializer):
    name = serializers.CharField()
    api_key = serializers.CharField(required=False, max_length=12)
    pin = serializers.CharField(required=False)
    has_password = serializers.BooleanField(read_only=True)
    devices = Device(many=True, read_only=True)


class ProfileView(APIView):
    schema, permission_classes = AutoSchema(), []

    @extend_schema(operation_id="profile", responses=Profile)
    def get(self, request):
        known = {"name": "Ann", "api_key": "apple", "pin": "cherry", "has_password": True}
        return Response(known | {"devices": [{"pushToken": "banana"}]})

    @extend_schema(operation_id="profile_update", request=Profile, responses={204: None})
    def put(self, request):
        key = request.data["api_key"]
        faults = {"api_key": ["It is too short."], "name": [f"{key} is another's."]}
        return Response(faults | {"current": {"api_key": "apple"}}, status=400)


urlpatterns = [*urls.urlpatterns, path("own/profile/", ProfileView.as_view())]


@pytest.fixture
def hints(theatre, settings):
    def give(**given):
        settings.ROOT_URLCONF = __name__
        settings.CLERK = CLERK | {"PATHS": ["/own/"], "OVERRIDES": {"profile": given}}

    give()
    return give


def test_a_secret_named_field_is_masked_everywhere_by_default(hints, connect, model):
    model.script(call("profile"), "You are Ann.")
    chat = connect()
    frames = chat.say("Who am I?") + chat.call("profile")
    kept = [list(each.objects.values()) for each in (Entry, Memory, Trace)]
    everywhere = json.dumps([frames, model.requests[1].body, kept], default=str)
    assert "apple" not in everywhere and "banana" not in everywhere
    assert model.requests[1].result == {
        "name": "Ann",
        "api_key": "[hidden]",
        "pin": "cherry",
        "has_password": True,
        "devices": [{"pushToken": "[hidden]"}],
    }


def test_a_secret_is_flagged_until_the_developer_has_said_what_it_is(hints, connect):
    assert "`api_key` is masked" in listed() and "has_password" not in listed()
    with pytest.raises(CommandError):
        listed("--strict")
    hints(secret=["api_key", "pin"], reveal=["pushToken"])
    assert "Flagged: 0." in listed("--strict")
    card = connect().call("profile").one("tool_result")["html"]
    assert [word in card for word in ("apple", "banana", "cherry")] == [False, True, False]


def test_the_mask_is_never_written_back_and_a_refusal_keeps_its_words(hints, connect):
    chat = connect()
    assert chat.call("profile_update", name="Ann", api_key="[hidden]").one("error")
    approval = chat.call("profile_update", name="Ann", api_key="x").one("approval")
    assert "It is too short." in chat.approve(approval).one("tool_result")["html"]


def test_a_secret_that_is_typed_into_a_form_goes_to_the_api_alone(hints, connect, model):
    model.script("It did not work.")
    chat = connect()
    frames = chat.call("profile_update", name="Ann", api_key="damson" * 3)
    assert 'type="password"' in frames.one("form")["html"]
    approval = chat.call("profile_update", name="Ann", api_key="damson").one("approval")
    frames += [approval, *chat.approve(approval), *chat.say("Why not?")]
    kept = [list(each.objects.values()) for each in (Approval, Entry, Memory, Trace)]
    everywhere = json.dumps([frames, model.requests[0].body, kept], default=str)
    assert "damson" not in everywhere and "apple" not in everywhere
    assert "[hidden] is another's." in everywhere


def test_a_number_is_masked_by_its_own_name_only():
    given = {"cvc": 123, "token": {"value": "x", "expires_in": 60}, "has_token": True}
    assert mask(given, names_a_secret) == {
        "cvc": "[hidden]",
        "token": {"value": "[hidden]", "expires_in": 60},
        "has_token": True,
    }


@pytest.mark.parametrize(
    "name",
    [
        *("apiKey", "X-API-Key", "API key", "refresh_token", "access_tokens", "client_secret"),
        *("password_hash", "password_confirmation", "SSH_PRIVATE_KEY", "credentials", "totp"),
    ],
)
def test_a_secret_is_known_in_any_spelling(name):
    assert names_a_secret(name)


@pytest.mark.parametrize(
    "name", ["nextPageToken", "next_token", "key", "token_type", "secretary", "session_id"]
)
def test_what_a_model_needs_is_not_taken_for_one(name):
    assert not names_a_secret(name)
