import hmac
import secrets
from collections import Counter
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from shop.core import money
from shop.core.fields import MoneyField
from shop.jobs import mail
from shop.sales.models import Category, Product


def tidy_code(code: str) -> str:
    return code.strip().upper()


def new_salt() -> str:
    return secrets.token_hex(16)


class Coupon(models.Model):
    class Kind(models.TextChoices):
        PERCENT = "percent", _("Percent off")
        AMOUNT = "amount", _("Amount off")
        FREE_SHIPPING = "free_shipping", _("Free shipping")

    code = models.CharField(
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"^[A-Za-z0-9_-]+\Z", _("Use letters, digits, - and _."))],
    )
    kind = models.CharField(max_length=15, choices=Kind)
    amount = MoneyField(null=True, blank=True)
    percent = models.DecimalField(
        max_digits=5,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal("0.01")), MaxValueValidator(100)],
    )
    cap = MoneyField(null=True, blank=True, help_text=_("The most that a percent takes off."))
    minimum_spend = MoneyField(default=0, help_text=_("On the items that the coupon covers."))
    starts = models.DateTimeField(null=True, blank=True)
    ends = models.DateTimeField(null=True, blank=True)
    total_limit = models.PositiveIntegerField(null=True, blank=True, help_text=_("Uses in all."))
    customer_limit = models.PositiveIntegerField(
        null=True, blank=True, help_text=_("Uses for each customer.")
    )
    stackable = models.BooleanField(default=False, help_text=_("Combines with other stackables."))
    is_public = models.BooleanField(default=False, help_text=_("Shown to every shopper."))
    is_active = models.BooleanField(default=True)
    products = models.ManyToManyField(Product, blank=True, related_name="+")
    categories = models.ManyToManyField(Category, blank=True, related_name="+")
    excluded_products = models.ManyToManyField(Product, blank=True, related_name="+")
    excluded_categories = models.ManyToManyField(Category, blank=True, related_name="+")
    #: Its own, since `SECRET_KEY` can change and its uses must still be recognised.
    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.code

    def clean(self) -> None:
        self.code = tidy_code(self.code)
        faults: dict[str, Any] = {}
        for field, kind in (("amount", self.Kind.AMOUNT), ("percent", self.Kind.PERCENT)):
            if self.kind == kind and not getattr(self, field):
                faults[field] = _("This kind of coupon needs it.")
            elif self.kind != kind and getattr(self, field) is not None:
                faults[field] = _("Leave it empty for this kind of coupon.")
        if self.cap is not None and (self.kind != self.Kind.PERCENT or not self.cap):
            faults["cap"] = _("Only a percent has a cap, which is above zero.")
        if self.starts and self.ends and self.ends <= self.starts:
            faults["ends"] = _("The end must come after the start.")
        for field, used in self._most_uses().items():
            if (limit := getattr(self, field)) is not None and limit < used:
                faults[field] = _("It cannot be lower than the uses so far: %s.") % used
        if faults:
            raise ValidationError(faults)

    def digest(self, email: str) -> str:
        """Tells whether two addresses reach one mailbox, and cannot be read back into either."""
        return hmac.new(self.salt.encode(), mail.mailbox(email).encode(), "sha256").hexdigest()

    def _most_uses(self) -> dict[str, int]:
        buyers = list(self.uses.values_list("user", "mailbox")) if self.pk else []
        by_buyer = Counter(each for buyer in buyers for each in buyer if each)
        return {"total_limit": len(buyers), "customer_limit": max(by_buyer.values(), default=0)}

    @property
    def summary(self) -> str:
        """Such as "10% off, up to $20.00, when you spend $50.00"."""
        if self.percent:
            parts = [_("%s%% off") % formats.number_format(Decimal(self.percent).normalize())]
        elif self.amount:
            parts = [_("%s off") % money.display(self.amount)]
        else:
            parts = [str(_("Free shipping"))]
        if self.cap:
            parts.append(_("up to %s") % money.display(self.cap))
        if self.minimum_spend:
            parts.append(_("when you spend %s") % money.display(self.minimum_spend))
        return ", ".join(parts)


class Claim(models.Model):
    """A coupon kept in a customer's account."""

    coupon = models.ForeignKey(Coupon, models.CASCADE, related_name="claims")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "coupon"], name="claimed_once")]

    def __str__(self) -> str:
        return str(self.coupon)


class Use(models.Model):
    """A coupon held by an order. It goes when the order is cancelled or expires."""

    coupon = models.ForeignKey(Coupon, models.PROTECT, related_name="uses")
    order = models.BigIntegerField(db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    email = models.EmailField()
    #: `Coupon.digest` of the email. It stays when the email is erased.
    mailbox = models.CharField(max_length=64, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["coupon", "order"], name="once_per_order")]

    def __str__(self) -> str:
        return f"{self.coupon}, order {self.order}"
