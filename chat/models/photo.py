import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from chat.models.conversation import Conversation


class Photo(models.Model):
    """A visitor's photo, as JPEG. As a row it has no public address, and goes with its chat."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="photos")
    is_sent = models.BooleanField(default=False, help_text="A message has carried it.")
    created = models.DateTimeField(default=timezone.now)
    # Last, since SQLite reads through a row's large columns to reach those behind them.
    small = models.BinaryField(help_text="For the model, and for the transcript.")
    large = models.BinaryField()

    class Meta:
        default_permissions = ()

    def get_absolute_url(self) -> str:
        return reverse("chat:photo", args=[self.conversation_id, self.pk])
