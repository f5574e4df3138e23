import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.models.fields import ExactJSONField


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
    title = models.CharField(_("title"), max_length=80, blank=True)
    size = models.PositiveIntegerField(default=0, help_text="The sum of its entries' sizes.")
    handler = models.CharField(
        _("status"), max_length=8, choices=Handler, default=Handler.CLERK, db_index=True
    )
    handoff_summary = models.TextField(blank=True)
    unanswered_since = models.DateTimeField(null=True)
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    email = models.EmailField(blank=True, help_text="Where a guest wants staff's reply.")
    name = models.CharField(max_length=100, blank=True, help_text="What a guest called themselves.")
    is_letter = models.BooleanField(default=False, help_text="From a form, and with staff since.")
    seen = models.BigIntegerField(default=0, help_text="The last entry known to have been read.")
    told = models.BigIntegerField(default=0, help_text="The last entry from staff, or of news.")
    lease = models.UUIDField(null=True)
    lease_ends = models.DateTimeField(default=timezone.now)
    answering = models.UUIDField(null=True, help_text="The turn that the model is answering.")
    answering_ends = models.DateTimeField(default=timezone.now)
    stop_asked = models.BooleanField(default=False, help_text="Of the turn in `answering`.")
    created = models.DateTimeField(default=timezone.now)
    opened = models.DateTimeField(default=timezone.now)
    updated = models.DateTimeField(_("last activity"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        indexes = [
            models.Index(fields=["unanswered_since", "-updated", "-id"], name="chat_longest_wait")
        ]

    def __str__(self) -> str:
        return self.title or str(_("Conversation"))

    @classmethod
    def lock(cls, pk: uuid.UUID | str) -> bool:
        """Hold its row until the commit, and say whether there is one.

        By a write: SQLite ignores FOR UPDATE, and by Django's default a transaction that has read
        fails at once if another is writing.
        """
        return bool(cls.objects.filter(pk=pk).update(size=models.F("size")))

    @property
    def person(self) -> str:
        """For staff. A guest can give any name, so it never passes for an account's."""
        if self.user:
            return str(self.user)
        return str(_("%s (guest)") % self.name if self.name else _("A guest"))

    @property
    def busy(self) -> bool:
        return self.is_leased or self.is_answering

    @property
    def is_unread(self) -> bool:
        return self.told > self.seen

    @property
    def is_leased(self) -> bool:
        return self.lease is not None and self.lease_ends > timezone.now()

    @property
    def is_answering(self) -> bool:
        return self.answering is not None and self.answering_ends > timezone.now()


class Entry(models.Model):
    """One thing that the person was shown: a server frame, kept to be sent again."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="entries")
    frame: Any = ExactJSONField()
    turn = models.UUIDField(null=True)
    size = models.PositiveIntegerField(default=0)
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
