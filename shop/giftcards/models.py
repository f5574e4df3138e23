from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.core.fields import MoneyField
from shop.deposits.models import Entry, LedgerRow
from shop.giftcards import codes

MAX_MESSAGE = 500


class GiftCard(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        DISABLED = "disabled", _("Disabled")
        #: Until the bank decides for the shop.
        DISPUTED = "disputed", _("Disabled by a dispute")

    ending = models.CharField(max_length=4, default=codes.new_ending, db_index=True, editable=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE, editable=False)
    #: What staff gave it, or what stands paid for it.
    value = MoneyField(_("amount"))
    #: The sum of its moves.
    balance = MoneyField(default=0, editable=False)
    #: What had been spent of money that its buyer then got back from the bank or the gateway.
    lost = MoneyField(default=0, editable=False)

    email = models.EmailField(_("send to"), db_index=True)
    name = models.CharField(_("recipient's name"), max_length=100, blank=True)
    message = models.TextField(_("message"), max_length=MAX_MESSAGE, blank=True)
    #: The buyer's name, if it is a present.
    sender = models.CharField(max_length=255, blank=True, editable=False)
    note = models.CharField(
        _("note"), max_length=255, blank=True, help_text=_("Why it is given. Only staff see it.")
    )
    #: The order and the line that it was bought on. None if staff issued it.
    order = models.BigIntegerField(null=True, db_index=True, editable=False)
    line = models.BigIntegerField(null=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)

    CHANGING = ("status", "value", "balance", "lost", "email")

    class Meta:
        ordering = ["-pk"]
        verbose_name, verbose_name_plural = _("gift card"), _("gift cards")
        default_permissions = ("view", "add", "change")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(balance__gte=0), name="gift_card_never_overdrawn"
            )
        ]

    def __str__(self) -> str:
        return gettext("Gift card ending %s") % self.ending

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE


class Code(models.Model):
    """What opens a card. The code itself is only in its email, so each email has its own."""

    card = models.ForeignKey(GiftCard, models.CASCADE, related_name="codes")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.card)


class Move(LedgerRow):
    class Kind(models.TextChoices):
        SOLD = "sold", _("Sold")
        ISSUED = "issued", _("Issued by staff")
        TAKEN_BACK = "taken_back", _("Taken back")
        SPENT = "spent", _("Spent")
        REFUND = "refund", _("Refunded to the card")
        DEPOSITED = "deposited", _("Moved to a deposit")
        #: It moves nothing: the card was sent again, disabled or enabled.
        NOTE = "note", _("Note")

    card = models.ForeignKey(GiftCard, models.PROTECT, related_name="moves")
    kind = models.CharField(max_length=10, choices=Kind)
    deposit_entry = models.OneToOneField(Entry, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]
        default_permissions = ()

    @property
    def order(self) -> int | None:
        """The number of the order that it paid for, or was refunded from."""
        payment = self.refund.payment if self.refund else self.payment
        return payment.subject if payment else None
