from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models.fields import ExactJSONField


class Spend(models.Model):
    """The model tokens that a person, an address, a group or the site has used in a day."""

    day = models.DateField(_("day"))
    scope = models.CharField(_("scope"), max_length=200)
    tokens = models.BigIntegerField(_("tokens"), default=0)

    class Meta:
        verbose_name = _("daily allowance")
        verbose_name_plural = _("daily allowances")
        constraints = [models.UniqueConstraint(fields=["day", "scope"], name="chat_one_spend")]

    def __str__(self) -> str:
        return f"{self.scope}, {self.day}"


class Reservation(models.Model):
    """What is set aside for a model request under way. It lapses, so a crash cannot keep it."""

    turn = models.UUIDField(null=True)
    day = models.DateField(help_text="UTC's.")
    scopes: Any = ExactJSONField()
    tokens = models.BigIntegerField()
    input_tokens = models.BigIntegerField()
    billed_on = models.DateField(help_text="In the site's time zone.")
    amount = models.BigIntegerField(help_text="In billionths of the currency.")
    expires = models.DateTimeField()

    class Meta:
        default_permissions = ()
