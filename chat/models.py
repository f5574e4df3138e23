import json
import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agentcore.jsontext import dumps


class ExactJSONField(models.TextField):
    """JSON kept as text. PostgreSQL's `jsonb` reorders keys and refuses a NUL in a string."""

    def from_db_value(self, value: str, *args: Any) -> Any:
        return json.loads(value)

    def to_python(self, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str:
        return dumps(value)

    def value_to_string(self, obj: models.Model) -> str:
        return dumps(self.value_from_object(obj))


class Conversation(models.Model):
    class Handler(models.TextChoices):
        CLERK = "clerk", _("With the clerk")
        WAITING = "waiting", _("Waiting for staff")
        STAFF = "staff", _("With staff")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="conversations"
    )
    guest = models.CharField(max_length=32, blank=True, db_index=True)
    for_staff = models.BooleanField(_("staff conversation"), default=False)
    title = models.CharField(max_length=80, blank=True)
    handler = models.CharField(_("status"), max_length=8, choices=Handler, default=Handler.CLERK)
    handoff_summary = models.TextField(blank=True)
    lease = models.UUIDField(null=True)
    lease_ends = models.DateTimeField(default=timezone.now)
    created = models.DateTimeField(default=timezone.now)
    opened = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(_("last activity"), default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.title or str(_("Conversation"))

    @property
    def busy(self) -> bool:
        return self.lease is not None and self.lease_ends > timezone.now()


class Entry(models.Model):
    """One thing that the person was shown: a server frame, kept to be sent again."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="entries")
    frame: Any = ExactJSONField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(fields=["conversation", "id"])]


class Memory(models.Model):
    """One message of the history that the model is shown."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="memories")
    turn = models.PositiveIntegerField()
    message: Any = ExactJSONField()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [models.Index(fields=["conversation", "turn"])]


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


class Spend(models.Model):
    """The model tokens that a person, an address, a group or the site has used in a day."""

    day = models.DateField()
    scope = models.CharField(max_length=200)
    tokens = models.BigIntegerField(default=0)

    class Meta:
        verbose_name = _("day's token use")
        verbose_name_plural = _("token use")
        constraints = [models.UniqueConstraint(fields=["day", "scope"], name="chat_one_spend")]

    def __str__(self) -> str:
        return f"{self.scope}, {self.day}"
