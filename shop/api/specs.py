"""What is declared of an operation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rest_framework.serializers import Serializer

from shop.api.previews import PreviewSerializer

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

#: Any other `access` is a Django permission, which a member of staff must hold.
ANYONE, CUSTOMER = "anyone", "customer"


@dataclass(frozen=True)
class Spec:
    name: str
    title: StrOrPromise
    description: str
    access: str = CUSTOMER
    query: type[Serializer] | None = None
    body: type[Serializer] | None = None
    #: A serializer's class or, for a list, `Row(many=True)`. With none, the answer is 204.
    response: Any = None
    status: int = 200
    #: For the clerk, under `x-agent`.
    hints: Mapping[str, Any] = field(default_factory=dict)

    def with_preview(self) -> Spec:
        return replace(self, hints={"preview": self.of_preview().name, **self.hints})

    def of_preview(self) -> Spec:
        return replace(
            self,
            name=f"{self.name}_preview",
            description=f"What {self.name} would do.",
            response=PreviewSerializer,
            status=200,
            hints={"effect": "read", "card": "preview", "listed": False},
        )
