from uuid import uuid4

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_countries.fields import CountryField

from shop.core.fields import MoneyField


class Shop(models.Model):
    """The seller and its terms of trade. There is one row."""

    name = models.CharField(max_length=100, default="Shopclerk")
    logo = models.ImageField(upload_to="shop/", blank=True)
    colour = models.CharField(
        max_length=7,
        default="#1f4d3f",
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", _("Give a colour such as #1f4d3f."))],
    )
    legal_name = models.CharField(max_length=200, blank=True, help_text=_("Printed on invoices."))
    address = models.TextField(blank=True, help_text=_("Printed on invoices."))
    country = CountryField(blank=True, help_text=_("Where the business is established."))
    tax_number = models.CharField(max_length=50, blank=True)
    email = models.EmailField(
        blank=True, help_text=_("Customers' replies and notices for staff go here.")
    )
    currency = models.CharField(max_length=3, editable=False)
    is_demo = models.BooleanField(default=False, editable=False)
    prices_include_tax = models.BooleanField(default=False)
    tax_added_in = CountryField(
        multiple=True,
        blank=True,
        help_text=_("Though prices include tax, it is added to them for these countries."),
    )
    deducts_tax_from_exports = models.BooleanField(
        default=False, help_text=_("Where prices include tax, exports cost that much less.")
    )
    charges_no_tax = models.BooleanField(
        _("we charge no tax"),
        default=False,
        help_text=_("A shop with no tax rates takes no orders until this is ticked."),
    )
    return_days = models.PositiveSmallIntegerField(
        default=30, help_text=_("Days after delivery in which an item can be returned.")
    )
    withdrawal_days = models.PositiveSmallIntegerField(
        default=14, help_text=_("Days after the last delivery in which an order can be withdrawn.")
    )
    delivery_days = models.PositiveSmallIntegerField(
        _("counts as delivered after"),
        default=14,
        help_text=_("Days without news after which a parcel counts as delivered. 0: never."),
    )
    return_address = models.TextField(
        blank=True,
        help_text=_("Where customers send returns. Empty uses the name and address on invoices."),
    )
    bank_details = models.TextField(
        blank=True, help_text=_("Shown to those who pay by bank transfer. Empty turns it off.")
    )
    cash_on_delivery_limit = MoneyField(
        _("cash on delivery, up to"),
        null=True,
        blank=True,
        help_text=_("The most that is paid on delivery or at pick-up. Empty turns it off."),
    )

    #: See `shop.reminders`.
    sends_reminders = models.BooleanField(default=False, editable=False)
    #: Kept by `shop.webhooks`, so that a checkout need not ask.
    has_webhooks = models.BooleanField(default=False, db_default=False, editable=False)
    #: The steps of the set-up guide that the owner goes without.
    skipped_steps = models.JSONField(default=list, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("shop")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_shop")]

    def __str__(self) -> str:
        return self.name

    @property
    def returns_go_to(self) -> str:
        """Empty if the shop has given no address at all."""
        own = self.address and f"{self.legal_name or self.name}\n{self.address}"
        return self.return_address or own

    def includes_tax_in(self, country: str) -> bool:
        return self.prices_include_tax and country not in self.tax_added_in

    @classmethod
    def current(cls) -> "Shop":
        return cls.objects.get_or_create(pk=1, defaults={"currency": settings.SHOP_CURRENCY})[0]


class IdempotencyKey(models.Model):
    """A write that was done. It keeps digests and an id, so it holds no secret."""

    digest = models.CharField(max_length=64, primary_key=True)
    request = models.CharField(max_length=64)
    result = models.BigIntegerField(null=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)


class KeptUpload(models.Model):
    """A file or a whole form that staff sent in vain. Not in the storage, which may be public."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.TextField()
    content = models.BinaryField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
