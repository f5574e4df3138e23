import threading
import time
from dataclasses import dataclass, field

from django.contrib.auth import get_user_model
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import authentication, exceptions, permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response


@dataclass
class Theatre:
    shows: dict = field(
        default_factory=lambda: {
            1: {"id": 1, "name": "Hamlet", "price": "30.00"},
            2: {"id": 2, "name": "<b>Cats</b>", "price": "45.00"},
        }
    )
    bookings: list = field(default_factory=list)
    keys: dict = field(default_factory=dict)
    donations: list = field(default_factory=list)
    tokens: dict = field(default_factory=dict)
    write_started: threading.Event = field(default_factory=threading.Event)
    write_seconds: float = 0


theatre = Theatre()


class Token(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key):
        if key not in theatre.tokens:
            raise exceptions.AuthenticationFailed
        return get_user_model().objects.get(pk=theatre.tokens[key]), key


class NotReadOnly(permissions.BasePermission):
    def has_permission(self, request, view):
        return request.method == "GET" or not str(request.auth).startswith("read-")


AUTHENTICATORS = [authentication.SessionAuthentication, Token]


class View(viewsets.ViewSet):
    schema = AutoSchema()
    authentication_classes = AUTHENTICATORS
    permission_classes = [permissions.AllowAny]
    lookup_value_converter = "int"

    def given(self, serializer):
        form = serializer(data=self.request.data)
        form.is_valid(raise_exception=True)
        return form.validated_data


def tool(summary, agent=None, **options):
    return extend_schema(summary=summary, extensions={"x-agent": agent or {}}, **options)


class Show(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    price = serializers.DecimalField(6, 2)


class Pick(serializers.Serializer):
    show = serializers.IntegerField()


class Guest(serializers.Serializer):
    name = serializers.CharField()
    age = serializers.IntegerField(required=False)


class Contact(serializers.Serializer):
    email = serializers.EmailField()


class Booking(Pick):
    seats = serializers.IntegerField(min_value=1, default=1)
    area = serializers.ChoiceField([("st", "Stalls"), ("ci", "Circle")], required=False)
    guests = Guest(many=True, required=False)
    contact = Contact(required=False)


class Donation(serializers.Serializer):
    amount = serializers.IntegerField()
    note = serializers.CharField(required=False)


class Login(serializers.Serializer):
    new_password = serializers.CharField()


ID = OpenApiParameter("id", int, "path")


class Shows(View):
    @tool(
        "Search shows",
        {"text": "q", "pinned": True, "examples": ["what is on"]},
        operation_id="shows_list",
        parameters=[OpenApiParameter("q")],
        responses=Show(many=True),
    )
    def list(self, request):
        words = set(request.query_params.get("q", "").lower().split())
        shows = [*theatre.shows.values()]
        return Response([show for show in shows if show["name"].lower() in words] or shows)

    @tool("Show details", {"card": "show"}, parameters=[ID], responses=Show)
    def retrieve(self, request, pk):
        if pk not in theatre.shows:
            raise exceptions.NotFound("There is no such show.")
        return Response(theatre.shows[pk])


class Wishes(View):
    @tool("Add to wish list", {"effect": "reversible"}, request=Pick, responses={200: dict})
    def create(self, request):
        theatre.write_started.set()
        time.sleep(theatre.write_seconds)
        request.session["wishes"] = [*request.session.get("wishes", []), self.given(Pick)["show"]]
        return Response({"wishes": request.session["wishes"]})


class Bookings(View):
    permission_classes = [permissions.IsAuthenticated, NotReadOnly]

    def priced(self):
        booking = self.given(Booking)
        if booking["seats"] > 8:
            raise exceptions.ValidationError({"seats": "Only 8 seats are left."})
        total = float(theatre.shows[booking["show"]]["price"]) * booking["seats"]
        return {**booking, "total": f"{total:.2f}"}

    @tool("My bookings", operation_id="bookings_list", responses=Booking(many=True))
    def list(self, request):
        return Response([each for each in theatre.bookings if each["user"] == request.user.pk])

    @tool("Price a booking", {"effect": "read"}, request=Booking, responses={200: dict})
    @action(["post"], detail=False)
    def quote(self, request):
        quote = self.priced()
        return Response(quote, headers={"ETag": f'"{quote["total"]}"'})

    @tool(
        "Book seats",
        {"preview": "bookings_quote_create", "approve": "Book and pay"},
        parameters=[OpenApiParameter(n, str, "header") for n in ("Idempotency-Key", "If-Match")],
        request=Booking,
        responses={201: dict},
    )
    def create(self, request):
        key, booking = request.headers.get("Idempotency-Key"), self.priced()
        if key not in theatre.keys:
            if request.headers.get("If-Match") != f'"{booking["total"]}"':
                return Response({"detail": "The price has changed."}, 412)
            theatre.write_started.set()
            time.sleep(theatre.write_seconds)
            theatre.keys[key] = {**booking, "user": request.user.pk}
            theatre.bookings.append(theatre.keys[key])
        return Response(theatre.keys[key], 201)


class Donations(View):
    @tool("Make a donation", request=Donation, responses={204: None})
    def create(self, request):
        theatre.donations.append(self.given(Donation))
        return Response(status=204)


class Echo(View):
    @tool(
        "Echo",
        operation_id="echo_list",
        parameters=[OpenApiParameter("wait", float)],
        responses={200: dict},
    )
    def list(self, request):
        time.sleep(float(request.query_params.get("wait", 0)))
        response = Response(
            {
                "user": request.user.pk,
                "auth": request.auth,
                "url": request.build_absolute_uri(),
                "address": request.META["REMOTE_ADDR"],
                "cookies": request.COOKIES,
                "users": get_user_model().objects.count(),
            }
        )
        response.set_cookie("seen", "a; b")
        return response


class Reviews(View):
    lookup_value_converter = "str"

    @tool("Like a review", {"effect": "reversible"}, request=None, responses={204: None})
    def update(self, request, pk):
        return Response(status=204)

    @tool("Delete all reviews", {"effect": "hidden"}, request=None, responses={200: dict})
    @action(["put"], detail=False)
    def purge(self, request):
        return Response({"purged": True})


class Passwords(View):
    @tool("Change password", request=Login, responses={204: None})
    def create(self, request):
        return Response(status=204)


class StaffShows(View):
    permission_classes = [permissions.IsAdminUser]

    @tool("Add a show", {"effect": "reversible"}, request=Show, responses=Show)
    def create(self, request):
        theatre.shows[3] = {"id": 3, **Show(self.given(Show)).data}
        return Response(theatre.shows[3], 201)

    @tool("Look at a show", parameters=[ID], responses=Show)
    def retrieve(self, request, pk):
        return Response(theatre.shows[pk])

    @tool("Change a show", {"money": ["price"]}, parameters=[ID], request=Show, responses=Show)
    def partial_update(self, request, pk):
        theatre.shows[pk] |= request.data
        return Response(theatre.shows[pk])
