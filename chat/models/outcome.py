from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models.conversation import Conversation


class Outcome(models.Model):
    """How a visitor's conversation went. It outlives the conversation, and then names nobody."""

    conversation = models.OneToOneField(Conversation, models.SET_NULL, null=True)
    started = models.DateTimeField(null=True, db_index=True, help_text="Its first entry.")
    answered = models.DateTimeField(null=True, help_text="The clerk's latest answer.")
    is_stuck = models.BooleanField(default=False, help_text="Its latest attempt failed.")
    is_handed_over = models.BooleanField(default=False)
    thumbs_up = models.PositiveIntegerField(default=0)
    thumbs_down = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()


class OpenQuestion(models.Model):
    """A visitor's message that the clerk had no good answer to."""

    class Reason(models.TextChoices):
        UNANSWERED = "unanswered", _("No answer")
        THUMB_DOWN = "thumb_down", _("Thumb down")

    turn = models.UUIDField(primary_key=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="open_questions")
    text = models.CharField(max_length=300)
    key = models.CharField(max_length=32, db_index=True, help_text="Alike for the same words.")
    reason = models.CharField(max_length=10, choices=Reason)
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
