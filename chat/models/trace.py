from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models.conversation import Conversation
from chat.models.fields import ExactJSONField


class Trace(models.Model):
    """What happened in one turn. It is begun with the turn, and filled in when that ends."""

    class Kind(models.TextChoices):
        MODEL = "model", _("Model")
        GUIDED = "guided", _("Guided")
        STAFF = "staff", _("To staff")
        BUTTON = "button", _("Button")
        VERDICT = "verdict", _("Verdict")

    class Outcome(models.TextChoices):
        DONE = "done", _("Done")
        WAITING = "waiting", _("Asked for approval")
        STOPPED = "stopped", _("Stopped")
        REFUSED = "refused", _("Refused")
        FAILED = "failed", _("Failed")
        UNFINISHED = "unfinished", _("Unfinished")

    id = models.UUIDField(primary_key=True, editable=False, help_text="The turn's id.")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="traces")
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
