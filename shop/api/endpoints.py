"""What operations share: who may call one, what it takes and gives, and what the clerk is told.

class CartItems(Endpoint):
    @operation("cart_add", "Add to cart", access=ANYONE, body=Add, response=Cart)
    def post(self) -> Contents:
        '''The description, for people and models alike.'''
        self.write(lambda: services.add(self.shopper, self.data["variant"]))
        return contents.read(self.shopper)
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, wraps
from inspect import getdoc
from typing import TYPE_CHECKING, Any

from django.db.models import Model
from rest_framework.authentication import SessionAuthentication
from rest_framework.pagination import BasePagination
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListSerializer, Serializer
from rest_framework.views import APIView

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.api.paging import Envelope
from shop.api.permissions import StaffOnStaffPaths, StaffPermission
from shop.api.schema import EndpointSchema
from shop.api.specs import ANYONE, CUSTOMER, Spec
from shop.core import callouts, idempotency

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

__all__ = ["ANYONE", "CUSTOMER", "Endpoint", "Spec", "operation"]


def operation(
    name: str,
    title: StrOrPromise,
    *,
    access: str = CUSTOMER,
    query: type[Serializer] | None = None,
    body: type[Serializer] | None = None,
    response: type[Serializer] | Serializer | None = None,
    status: int = 200,
    description: str | None = None,
    **hints: Any,
) -> Callable[[Callable[..., Any]], Callable[..., Response]]:
    """Declare a method as an operation. It takes the path's parameters, and returns what
    `response` serializes. Further keywords are its `x-agent` hints."""

    def declare(method: Callable[..., Any]) -> Callable[..., Response]:
        @wraps(method)
        def handler(view: Endpoint, request: Request, **path: Any) -> Response:
            return view.respond(view.perform(lambda: method(view, **path)))

        text = description or getdoc(method) or ""
        handler.spec = Spec(name, title, text, access, query, body, response, status, hints)  # type: ignore[attr-defined]
        return handler

    return declare


class Endpoint(APIView):
    #: The group that its operations are listed in. By default, the first step of its path.
    tag = ""
    #: Asked as well as the operation's `access`.
    permission_classes = [StaffOnStaffPaths]
    pagination_class: type[BasePagination] | None = Envelope
    schema = EndpointSchema()

    @property
    def spec(self) -> Spec | None:
        """The operation that the request calls. The permissions and the schema both read it."""
        handler = getattr(self, (self.request.method or "").lower(), None)
        return getattr(handler, "spec", None)

    @property
    def writes(self) -> bool:
        """By effect and not by method: a quote is a POST that changes nothing."""
        reads = self.spec and self.spec.hints.get("effect") == "read"
        return self.request.method not in SAFE_METHODS and not reads

    def get_permissions(self) -> list[Any]:
        if self.request.method == "OPTIONS" or self.request.method not in self.allowed_methods:
            return []
        # A method that lacks `@operation` is not thereby open to all.
        access = spec.access if (spec := self.spec) else CUSTOMER
        if access == ANYONE:
            return [*super().get_permissions()]
        needed = IsAuthenticated() if access == CUSTOMER else StaffPermission(access)
        return [needed, *super().get_permissions()]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # DRF checks CSRF only for signed-in users, but a guest's cookie carries a cart and orders.
        if self.spec and request.method not in SAFE_METHODS and not request.user.is_authenticated:
            SessionAuthentication().enforce_csrf(request)

    def perform(self, method: Callable[[], object]) -> object:
        """Call the operation's method. Override this to do something around it."""
        return method()

    def respond(self, result: Any) -> Response:
        """Answer with `result`, as the operation's `response` serializes it."""
        assert self.spec
        response, context = self.spec.response, self.get_serializer_context()
        if response is None:
            return Response(status=204)
        if isinstance(response, ListSerializer):
            row: Any = type(response.child)
            rows = row(result["results"], many=True, context=context)
            return Response(result | {"results": rows.data}, self.spec.status)
        return Response(response(result, context=context).data, self.spec.status)

    @cached_property
    def shopper(self) -> Shopper:
        return Shopper.of(self.request, remember=self.writes)

    @property
    def user(self) -> User:
        """The caller of an operation that guests cannot call."""
        assert isinstance(self.request.user, User)
        return self.request.user

    @cached_property
    def data(self) -> dict[str, Any]:
        """The body, validated when first read. Read it inside `write`: a repeat needs no checks."""
        assert self.spec and self.spec.body
        return self._validated(self.spec.body, self.request.data, self.request.method == "PATCH")

    @cached_property
    def query(self) -> dict[str, Any]:
        assert self.spec and self.spec.query
        return self._validated(self.spec.query, self.request.query_params)

    def get_serializer_context(self) -> dict[str, Any]:
        return {"request": self.request, "format": self.format_kwarg, "view": self}

    def _validated(
        self, kind: type[Serializer], data: Any, partial: bool = False
    ) -> dict[str, Any]:
        serializer = kind(data=data, partial=partial, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    @property
    def agreed(self) -> str | None:
        """The fingerprint of the preview that the caller saw, from `If-Match`."""
        tag = self.request.headers.get("If-Match", "*").strip()
        return None if tag == "*" else tag.removeprefix("W/").strip('"')

    def offer(self, fingerprint: str) -> None:
        """Send a preview's fingerprint as the ETag."""
        self.headers["ETag"] = f'"{fingerprint}"'

    def write(self, action: Callable[[], object]) -> Any:
        """Run an operation's write, once for each `Idempotency-Key`.

        Returns the id of the row that the action returned, on a repeat too, so that the operation
        can answer with that row as it is now.
        """

        def run() -> int | None:
            result = action()
            return result.pk if isinstance(result, Model) else None

        request = self.request
        if key := request.headers.get("Idempotency-Key"):
            sent = f"{request.method} {request.get_full_path()}\n".encode() + request.body
            return idempotency.once(self.shopper.key, key, sent, run)
        return callouts.atomic(run)
