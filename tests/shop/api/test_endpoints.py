"""What a developer's view gets when it leaves something out."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core import checks
from django.urls import include, path
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.settings import spectacular_settings
from rest_framework import serializers
from rest_framework.permissions import IsAdminUser
from rest_framework.response import Response
from rest_framework.views import APIView

from shop.api.endpoints import ANYONE, Endpoint, operation
from tests.shop import factories as make

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]


class Bare(APIView):
    def get(self, request):
        return Response({})


class Undeclared(Endpoint, Bare):
    pass


class EchoSerializer(serializers.Serializer):
    user = serializers.HiddenField(default=serializers.CurrentUserDefault())
    asked_at = serializers.SerializerMethodField()
    email = serializers.CharField(source="user.email", read_only=True)

    def get_asked_at(self, data):
        return self.context["request"].path


class Echo(Endpoint):
    @operation("echo", "Echo", access=ANYONE, body=EchoSerializer, response=EchoSerializer)
    def post(self):
        return self.data


urlpatterns = [
    path("api/v1/bare/", Bare.as_view()),
    path("api/v1/undeclared/", Undeclared.as_view()),
    path("api/v1/echo/", Echo.as_view()),
    path("api/v1/guarded/", Echo.as_view(permission_classes=[IsAdminUser])),
    path("api/v1/staff/bare/", Bare.as_view()),
    path("api/v1/staff/echo/", Echo.as_view()),
    path("", include("shop.project.urls")),
    path("api/v1/late/", Bare.as_view()),
    path("api/v2/late/", Bare.as_view()),
]


@pytest.mark.parametrize(
    ("method", "route", "statuses"),
    [
        ("GET", "bare", [401, 200, 200]),
        ("GET", "undeclared", [401, 200, 200]),
        ("GET", "staff/bare", [401, 403, 200]),
        ("POST", "staff/echo", [401, 403, 200]),
        ("POST", "guarded", [401, 403, 200]),
    ],
)
def test_a_view_is_never_open_by_an_omission(api, method, route, statuses):
    clients = [api(), api(make.customer()), api(make.customer(is_staff=True))]
    assert [each.generic(method, f"/api/v1/{route}/").status_code for each in clients] == statuses


def test_serializers_get_each_request_as_their_context(api):
    for user in (make.customer(), make.customer()):
        echoed = api(user).post("/api/v1/echo/", {}).json()
        assert echoed == {"email": user.email, "asked_at": "/api/v1/echo/"}


def test_a_route_that_the_shops_own_would_hide_is_reported():
    [warning] = [each for each in checks.run_checks(tags=["urls"]) if each.id == "shop.W101"]
    assert "api/v1/late/" in warning.msg


def test_documents_drawn_at_once_do_not_mix_their_operations():
    """The chat draws one for its tools while `/api/schema/` may be drawing another."""

    def draw(area):
        return SchemaGenerator(urlconf=f"shop.api.{area}").get_schema(public=True)["paths"]

    areas = ["cart", "reviews", "staff.tax", "staff.shipping"] * 3
    one_by_one = list(map(draw, areas))
    with ThreadPoolExecutor(len(areas)) as threads:
        assert list(threads.map(draw, areas)) == one_by_one


def test_one_document_is_drawn_at_a_time(monkeypatch):
    """drf-spectacular's first drawing imports its extensions, which two threads cannot share."""
    steps = []

    def parse(*_args):
        steps.append("begin")
        time.sleep(0.05)
        steps.append("end")
        return {}

    monkeypatch.setattr(SchemaGenerator, "parse", parse)
    generators = [spectacular_settings.DEFAULT_GENERATOR_CLASS() for _each in range(3)]
    with ThreadPoolExecutor(len(generators)) as threads:
        list(threads.map(lambda each: each.get_schema(public=True), generators))
    assert steps == ["begin", "end"] * 3
