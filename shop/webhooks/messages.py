"""A message as Standard Webhooks has it: https://www.standardwebhooks.com."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

import standardwebhooks
from django.utils import timezone
from rest_framework.utils.encoders import JSONEncoder

from shop.webhooks.models import Delivery, Webhook


def new_key() -> str:
    return f"msg_{uuid4().hex}"


def body(event: str, happened: datetime, data: Mapping[str, Any]) -> str:
    timestamp = happened.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    message = {"type": event, "timestamp": timestamp, "data": data}
    return json.dumps(message, cls=JSONEncoder, separators=(",", ":"))


def headers(webhook: Webhook, delivery: Delivery) -> dict[str, str]:
    """For a try that is made now. Receivers refuse a signature that is five minutes old."""
    now = timezone.now()
    secrets = [webhook.secret, webhook.old_secret] if webhook.has_two_secrets else [webhook.secret]
    signers = map(standardwebhooks.Webhook, secrets)
    return {
        "Content-Type": "application/json",
        "webhook-id": delivery.key,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(x.sign(delivery.key, now, delivery.body) for x in signers),
    }
