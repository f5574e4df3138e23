from django.db import models
from django.utils import timezone

from chat.models.conversation import Conversation


class Rating(models.Model):
    """A thumb up or down, on one turn."""

    turn = models.UUIDField(primary_key=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="ratings")
    helpful = models.BooleanField()
    created = models.DateTimeField(default=timezone.now)
