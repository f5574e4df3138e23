from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.core.fields import MoneyField
from shop.payments.models import Payment, Refund


class Deposit(models.Model):
    """A customer's balance: the sum of their entries, kept in a row that can be locked."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.PROTECT, primary_key=True, related_name="deposit"
    )
    balance = MoneyField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(balance__gte=0), name="never_overdrawn")
        ]
        permissions = [("adjust_deposit", _("Can adjust a deposit"))]

    def __str__(self) -> str:
        return str(self.user)


def _append_only(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise TypeError("A ledger is append-only. Correct an entry with another one.")


class Ledger(models.QuerySet[Any]):
    update = delete = _append_only


class LedgerRow(models.Model):
    """One change of a balance, with its cause."""

    amount = MoneyField()
    balance = MoneyField(_("balance after"))
    note = models.CharField(max_length=255)
    payment = models.OneToOneField(Payment, models.PROTECT, null=True, related_name="+")
    refund = models.OneToOneField(Refund, models.PROTECT, null=True, related_name="+")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    objects = Ledger.as_manager()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.note

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _append_only()
        super().save(*args, **kwargs)

    delete = _append_only


class Entry(LedgerRow):
    class Kind(models.TextChoices):
        TOP_UP = "top_up", _("Top-up")
        PURCHASE = "purchase", _("Purchase")
        REFUND = "refund", _("Refund")
        ADJUSTMENT = "adjustment", _("Adjustment")
        GIFT_CARD = "gift_card", _("Gift card")

    deposit = models.ForeignKey(Deposit, models.PROTECT, related_name="entries")
    kind = models.CharField(max_length=10, choices=Kind)

    FOUND_BY = ("note",)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = _("entries")
