from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models.conversation import Conversation
from chat.models.fields import ExactJSONField


class Trace(models.Model):
    """What happened in one turn, or in one call over MCP. A turn's is stored as it begins too."""

    class Kind(models.TextChoices):
        MODEL = "model", _("Model")
        GUIDED = "guided", _("Guided")
        STAFF = "staff", _("To staff")
        BUTTON = "button", _("Button")
        VERDICT = "verdict", _("Verdict")
        MCP = "mcp", _("Assistant (MCP)")

    class Outcome(models.TextChoices):
        DONE = "done", _("Done")
        WAITING = "waiting", _("Asked for approval")
        STOPPED = "stopped", _("Stopped")
        REFUSED = "refused", _("Refused")
        FAILED = "failed", _("Failed")
        UNFINISHED = "unfinished", _("Unfinished")

    id = models.UUIDField(primary_key=True, editable=False, help_text="The turn's id.")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="traces", null=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        related_name="clerk_traces",
        null=True,
        help_text="Whose assistant called. A turn has its conversation instead.",
    )
    started = models.DateTimeField(_("started"), db_index=True)
    seconds = models.FloatField()
    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome)
    handed_off = models.BooleanField(default=False)
    summary = models.CharField(_("turn"), max_length=100)
    tokens = models.BigIntegerField(_("tokens"), default=0)
    cost = models.BigIntegerField(default=0, help_text="In billionths of the currency.")
    record: Any = ExactJSONField(help_text="`turn`, its `spans`, and how many were `dropped`.")

    class Meta:
        verbose_name = _("trace")
        verbose_name_plural = _("traces")
        default_permissions = ["view"]
        indexes = [models.Index(fields=["outcome", "started"])]

    def __str__(self) -> str:
        return self.summary or str(self.get_kind_display())

    @property
    def person(self) -> Any:
        """None for a guest."""
        return self.conversation.user if self.conversation else self.user
