"""The actions on orders and returns, each as an operation with its preview."""

from collections.abc import Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from django.urls import URLPattern, path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shop.actions import Action, registered
from shop.api.endpoints import ANYONE, Endpoint, Spec
from shop.api.previews import Preview
from shop.api.schema import EndpointSchema
from shop.orders.changes import Actor
from shop.orders.models import Order
from shop.refunds.models import Return
from shop.representations.order_detail import OrderDetail

COLLECTIONS: dict[type[Order | Return], str] = {Order: "orders", Return: "returns"}


class InputsSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        inputs = self.context["view"].declared.inputs
        return {name: deepcopy(field) for each in inputs for name, field in each.api.items()}


class ActionSchema(EndpointSchema):
    def get_request_serializer(self) -> Any:
        return self.spec.body and InputsSerializer(context={"view": self.view})

    def get_serializer_name(self, serializer: Any, direction: Any) -> str:
        if isinstance(serializer, InputsSerializer):
            return str(serializer.context["view"].declared.name).title().replace("_", "")
        return super().get_serializer_name(serializer, direction)


class ActionEndpoint(Endpoint):
    """A subclass says whose actions it takes, how it finds their row, and what it answers."""

    declared: Action = Action()
    previewing = False
    schema = ActionSchema()

    for_staff: bool
    #: The order's serializer, and hints for the clerk.
    shows: Mapping[str, Any]

    def find(self, pk: int) -> Order | Return:
        raise NotImplementedError

    @classmethod
    def routes(cls) -> list[URLPattern]:
        found = []
        for model, collection in COLLECTIONS.items():
            for action in registered(model, staff=cls.for_staff):
                route = f"{collection}/<int:id>/{action.route}/"
                tag = f"staff {action.tag}" if cls.for_staff else action.tag
                view = partial(cls.as_view, declared=action, tag=tag)
                found += [path(route, view()), path(f"{route}preview/", view(previewing=True))]
        return found

    @property
    def spec(self) -> Spec | None:
        action, hints = self.declared, dict(self.shows)
        listing = f"{COLLECTIONS[action.model]}_list"
        choices = {"id": f"staff_{listing}" if self.for_staff else listing}
        for each in action.inputs:
            choices |= each.choices_from
        hints |= {"approve": action.confirm, "examples": action.examples, "choices": choices}
        if action.model is Order and not self.for_staff:
            hints["form"] = "order_action"
        hints["photos"] = action.takes_photos
        spec = Spec(
            action.name,
            action.summary or action.title,
            action.__doc__ or "",
            access=action.permission if self.for_staff else ANYONE,
            body=InputsSerializer if action.inputs else None,
            response=hints.pop("response"),
            hints={name: hint for name, hint in hints.items() if hint},
        )
        spec = spec.of_preview() if self.previewing else spec.with_preview()
        return spec if self.request.method == "POST" else None

    def post(self, request: Request, id: int) -> Response:
        actor = Actor.staff(self.user) if self.for_staff else Actor.customer(self.shopper)

        def run(**mode: Any) -> Any:
            row = self.find(id)
            return self.declared.run(row, actor, self.data if self.declared.inputs else {}, **mode)

        if not self.previewing:
            return self.respond(OrderDetail(self.write(lambda: run(agreed=self.agreed).order)))
        change = run(rehearse=True)
        self.offer(change.fingerprint)
        return self.respond(Preview(change.summary, change.order.pk))
