from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


def _amount(name: Any, places: int, help_text: Any = "") -> Any:
    return models.DecimalField(
        name,
        max_digits=11,
        decimal_places=places,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=help_text,
    )


class Clerk(models.Model):
    """What the owner has set in the admin. There is one row, or none."""

    id = models.PositiveSmallIntegerField(primary_key=True, editable=False)
    name = models.CharField(_("name"), max_length=40, blank=True)
    greeting = models.CharField(_("greeting"), max_length=300, blank=True)
    instructions = models.TextField(
        _("instructions"),
        max_length=4000,
        blank=True,
        help_text=_(
            "Tone, and facts that the model should know. They are sent with every request, so "
            "keep them short, and a visitor can coax them out, so put no secret in them."
        ),
    )
    input_price = _amount(_("input"), 4)
    cached_price = _amount(_("cached input"), 4, _("If empty, the price of input."))
    output_price = _amount(_("output"), 4)
    monthly_cap = _amount(
        _("monthly cap"),
        2,
        _("Once it is spent, the chat goes on without the model. If empty, there is no cap."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("clerk's settings")
        default_permissions = ["view", "change"]

    def __str__(self) -> str:
        return str(_("Name, instructions and costs"))

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    def clean(self) -> None:
        amounts = (self.input_price, self.cached_price, self.output_price, self.monthly_cap)
        if any(amount is not None for amount in amounts):
            needed = _("Costs cannot be counted without this price. Enter 0 if it is free.")
            missing = [n for n in ("input_price", "output_price") if getattr(self, n) is None]
            if missing:
                raise ValidationError(dict.fromkeys(missing, needed))
        if self.cached_price is not None and self.cached_price > self.input_price:
            raise ValidationError({"cached_price": _("Cached input cannot cost more than input.")})


class Day(models.Model):
    """The whole site's use of the clerk in a day. It names nobody, and is kept for good."""

    day = models.DateField(_("day"), primary_key=True)
    turns = models.BigIntegerField(_("turns"), default=0)
    requests = models.BigIntegerField(_("model requests"), default=0)
    input_tokens = models.BigIntegerField(_("input tokens"), default=0)
    cached_tokens = models.BigIntegerField(_("of which cached"), default=0)
    output_tokens = models.BigIntegerField(_("output tokens"), default=0)
    cost = models.BigIntegerField(default=0, help_text="In billionths of the currency.")

    class Meta:
        verbose_name = _("day's use and cost")
        verbose_name_plural = _("use and cost")
        default_permissions = ["view"]

    def __str__(self) -> str:
        return str(self.day)


class Alert(models.Model):
    """Something that the owner is told once. The key says what counts as the same thing."""

    class Kind(models.TextChoices):
        NEARLY = "nearly"
        SPENT = "spent"
        MODEL = "model"
        LOW = "low"
        USED_UP = "used_up"

    key = models.CharField(primary_key=True, max_length=80)
    kind = models.CharField(max_length=8, choices=Kind)
    detail = models.TextField()
    is_open = models.BooleanField(default=True)
    raised = models.DateTimeField(default=timezone.now)
    emailed = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
