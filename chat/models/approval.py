import uuid
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models.conversation import Conversation
from chat.models.fields import ExactJSONField


class Approval(models.Model):
    """A call that waits for its person, exactly as it would be sent."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Approved")
        DONE = "done", _("Done")
        FAILED = "failed", _("Did not go through")
        UNKNOWN = "unknown", _("Outcome unknown")
        REJECTED = "rejected", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        EXPIRED = "expired", _("Expired")
        STALE = "stale", _("Out of date")

    UNSETTLED = (State.WAITING, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="approvals")
    tool = models.CharField(max_length=128)
    arguments: Any = ExactJSONField()
    call_id = models.TextField(blank=True, help_text="The model's name for the call, if it asked.")
    etag = models.TextField(blank=True)
    html = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["conversation", "state"])]
