"""What operations share: who may call one, what it takes and gives, and what the clerk is told.

class CartItems(Endpoint):
    tag = "cart"

    @operation("cart_add", "Add to cart", access=ANYONE, body=Add, response=Cart)
    def post(self) -> Contents:
        '''The description, for people and models alike.'''
        self.write(lambda: services.add(self.shopper, self.data["variant"]))
        return contents.read(self.shopper)
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from inspect import getdoc
from typing import Any

from django.db.models import Model
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.api.authentication import is_read_only
from shop.api.errors import ErrorSerializer
from shop.core import callouts, idempotency

#: Any other `access` is a Django permission, which a member of staff must hold.
ANYONE, CUSTOMER = "anyone", "customer"

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", location="header", description="A repeat with the same key changes nothing."
)
IF_MATCH = OpenApiParameter(
    "If-Match", location="header", description="The preview's ETag. If it has changed: 412."
)


class StaffPermission(BasePermission):
    def __init__(self, permission: str) -> None:
        self.permission = permission
        self.message = _("This needs a member of staff with the permission %s.") % permission

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_staff and request.user.has_perm(self.permission)


class MayWrite(BasePermission):
    message = gettext_lazy("This token is read-only. Use one that can make changes.")
    code = "read_only_token"

    def has_permission(self, request: Request, view: APIView) -> bool:
        return not is_read_only(request)


@dataclass(frozen=True)
class Spec:
    access: str
    body: type[Serializer] | None
    query: type[Serializer] | None
    writes: bool


def operation(
    name: str,
    title: str,
    *,
    access: str = CUSTOMER,
    query: type[Serializer] | None = None,
    body: type[Serializer] | None = None,
    response: type[Serializer] | None = None,
    status: int = 200,
    description: str | None = None,
    **agent: Any,
) -> Callable[[Callable[..., Any]], Callable[..., Response]]:
    """Declare a method as an operation. It takes the path's parameters, and returns what
    `response` serializes. Further keywords are its `x-agent` hints."""

    def declare(method: Callable[..., Any]) -> Callable[..., Response]:
        writes = method.__name__ != "get" and agent.get("effect") != "read"
        code = status if response else 204

        @wraps(method)
        def handler(view: Endpoint, request: Request, **path: Any) -> Response:
            result = method(view, **path)
            data = (
                response(result, context=view.get_serializer_context()).data if response else None
            )
            return Response(data, code)

        handler.spec = Spec(access, body, query, writes)  # type: ignore[attr-defined]
        parameters = [query, writes and IDEMPOTENCY_KEY, "preview" in agent and IF_MATCH]
        return extend_schema(
            operation_id=name,
            summary=title,
            description=" ".join((description or getdoc(method) or "").split()),
            parameters=[each for each in parameters if each],
            request=body,
            responses={code: response, "4XX": ErrorSerializer},
            extensions={"x-agent": agent} if agent else None,
        )(handler)

    return declare


class Endpoint(APIView):
    #: The group that its operations are listed in.
    tag: str

    @property
    def spec(self) -> Spec | None:
        handler = getattr(self, (self.request.method or "").lower(), None)
        return getattr(handler, "spec", None)

    def get_permissions(self) -> list[BasePermission]:
        if (spec := self.spec) is None:
            return []  # the answer is 405
        needed: list[BasePermission] = []
        if spec.access != ANYONE:
            needed += [
                IsAuthenticated() if spec.access == CUSTOMER else StaffPermission(spec.access)
            ]
        # By effect and not by method: a quote is a POST that changes nothing.
        return [*needed, MayWrite()] if spec.writes else needed

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # DRF checks CSRF only for signed-in users, but a guest's cookie carries a cart and orders.
        if self.spec and request.method not in SAFE_METHODS and not request.user.is_authenticated:
            SessionAuthentication().enforce_csrf(request)

    @cached_property
    def shopper(self) -> Shopper:
        return Shopper.of(self.request, remember=bool(self.spec and self.spec.writes))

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

    def _validated(self, kind: type[Serializer], data: Any, partial: bool = False) -> Any:
        serializer = kind(data=data, partial=partial, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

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
