from django.db import models
from django.utils.translation import gettext_lazy as _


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
