"""How an order reached the shop. The server decides, so a client cannot claim a channel."""

from dataclasses import dataclass
from uuid import UUID

from django.dispatch import Signal
from django.http import HttpRequest

#: Sent with `request` by whatever takes a buyer's order. A receiver that knows better than the
#: page or the API how it came about returns an `Attribution`.
attributing = Signal()


@dataclass(frozen=True)
class Attribution:
    #: One of `Order.Channel`, or empty where nobody knows.
    channel: str = ""
    conversation: UUID | None = None


UNKNOWN = Attribution()


def of(request: HttpRequest, channel: str) -> Attribution:
    """`channel` is the one that has taken the request."""
    answers = attributing.send(Attribution, request=request)
    said: list[object] = [answer for _receiver, answer in answers]
    return next((each for each in said if isinstance(each, Attribution)), Attribution(channel))
