"""Operations that change an order. Each is declared once, and comes with its preview."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.urls import URLPattern, path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.orders.reading import SHOWS_ORDER
from shop.api.previews import Preview, PreviewSerializer
from shop.carts.services import MAX_LINES, MAX_QUANTITY
from shop.core.serializers import Id
from shop.orders.changes import Actor, Change, changing
from shop.representations.order_detail import OrderDetail

#: Makes the change, given the body and, under "id", the path's id.
Apply = Callable[[Change, dict[str, Any]], object]


class ChosenUnitsSerializer(serializers.Serializer):
    line = Id(help_text="The id of one of the order's lines.")
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_QUANTITY, default=1)


def items_of(row: type[serializers.Serializer], **options: Any) -> Any:
    """A list of lines in a request."""
    return row(many=True, **{"allow_empty": False, "max_length": MAX_LINES, **options})


def quantities(items: Iterable[Mapping[str, int]]) -> Counter[int]:
    by_line: Counter[int] = Counter()
    for item in items:
        by_line[item["line"]] += item["quantity"]
    return by_line


@dataclass
class OrderActions:
    """The actions under one path, such as `orders/<id>/`."""

    prefix: str
    tag: str
    #: The id of the order that the path's id leads to, if the caller may reach it.
    locate: Callable[[Endpoint, int], int]
    #: The list from which a form offers the path's id.
    ids_from: str
    #: The response, and its hints for the clerk.
    shows: dict[str, Any] = field(default_factory=lambda: SHOWS_ORDER)
    urlpatterns: list[URLPattern] = field(default_factory=list)

    def add(
        self,
        name: str,
        route: str,
        title: str,
        body: type[serializers.Serializer] | None = None,
        *,
        access: str = ANYONE,
        **agent: Any,
    ) -> Callable[[Apply], Apply]:
        """Declare an action. The decorated function's docstring is its description."""
        locate, shows, preview = self.locate, self.shows, f"{name}_preview"
        shared: dict[str, Any] = {"title": title, "access": access, "body": body}
        agent["choices"] = {"id": self.ids_from} | agent.get("choices", {})

        def declare(apply: Apply) -> Apply:
            class Action(Endpoint):
                tag = self.tag

                def run(self, id: int, **mode: Any) -> Change:
                    staff = access != ANYONE
                    actor = Actor.staff(self.user) if staff else Actor.customer(self.shopper)
                    order_id = locate(self, id)
                    data = (self.data if body else {}) | {"id": id}
                    with changing(order_id, actor, **mode) as change:
                        apply(change, data)
                    return change

            class Perform(Action):
                @operation(
                    name,
                    description=apply.__doc__,
                    preview=preview,
                    **shared,
                    **shows,
                    **agent,
                )
                def post(self, id: int) -> OrderDetail:
                    return OrderDetail(self.write(lambda: self.run(id, agreed=self.agreed).order))

            class Rehearse(Action):
                @operation(
                    preview,
                    description=f"What {name} would do.",
                    response=PreviewSerializer,
                    effect="read",
                    card="preview",
                    listed=False,
                    **shared,
                )
                def post(self, id: int) -> Preview:
                    change = self.run(id, rehearse=True)
                    self.offer(change.fingerprint)
                    return Preview(change.summary, change.order.pk)

            self.urlpatterns += [
                path(f"{self.prefix}/<int:id>/{route}/", Perform.as_view()),
                path(f"{self.prefix}/<int:id>/{route}/preview/", Rehearse.as_view()),
            ]
            return apply

        return declare
