"""Events become deliveries, which commit with their cause."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from shop.core import bulk
from shop.webhooks import messages, sending
from shop.webhooks.models import Delivery, EventType, Webhook

_RANKS = {"stock": 1, "product": 2}


@dataclass(frozen=True)
class Event:
    type: EventType
    #: None for a product that is described when it is first sent.
    data: Mapping[str, Any] | None = None
    order: int | None = None
    product: int | None = None


@dataclass(frozen=True)
class Outbox:
    #: The types of event that each webhook wants, by its id.
    wishes: Mapping[int, list[str]]

    @classmethod
    def open(cls) -> "Outbox":
        return cls(dict(Webhook.objects.values_list("pk", "events")))

    def __bool__(self) -> bool:
        return bool(self.wishes)

    def wants(self, event: EventType) -> bool:
        return any(event in wanted for wanted in self.wishes.values())

    def put(self, events: Iterable[Event]) -> None:
        now, rows = timezone.now(), []
        for event in events:
            row = {
                "event": event.type.value,
                "rank": _RANKS.get(event.type.partition(".")[0], 0),
                "order": event.order,
                "product": event.product,
                "body": "" if event.data is None else messages.body(event.type, now, event.data),
                "created": now,
                "due": now,
            }
            rows += [
                row | {"webhook_id": pk, "key": messages.new_key()}
                for pk, wanted in self.wishes.items()
                if event.type in wanted
            ]
        if rows:
            bulk.create(Delivery, rows)
            sending.wake()
