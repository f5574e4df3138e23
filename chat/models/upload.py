import uuid

from django.db import models
from django.utils import timezone

from chat.models.conversation import Conversation


class Upload(models.Model):
    """A file that was chosen in a form, and waits for its call. It is never served."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    content_type = models.CharField(max_length=255)
    created = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()

    class Meta:
        default_permissions = ()
