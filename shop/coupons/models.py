import hmac
import secrets
from collections import Counter
from decimal import Decimal
from typing import Any, ClassVar

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from shop.core import money
from shop.core.fields import MoneyField
from shop.jobs import mail
from shop.sales.models import Category, Product

FREE = Decimal(100)
QUANTITY = [MinValueValidator(1), MaxValueValidator(999)]


def tidy_code(code: str) -> str:
    return code.strip().upper()


def percent_off(percent: Decimal) -> str:
    return _("%s%% off") % formats.number_format(Decimal(percent).normalize())


def new_salt() -> str:
    return secrets.token_hex(16)


class Coupon(models.Model):
    """A discount: one that a code unlocks, or an automatic one."""

    class Kind(models.TextChoices):
        PERCENT = "percent", _("Percent off")
        AMOUNT = "amount", _("Amount off")
        BUY_GET = "buy_get", _("Buy X, get Y")
        FREE_SHIPPING = "free_shipping", _("Free shipping")

    #: By kind, the terms that it needs and those that it may have. It has none of the others.
    TERMS: ClassVar[dict[str, tuple[set[str], set[str]]]] = {
        Kind.PERCENT: ({"percent"}, {"cap"}),
        Kind.AMOUNT: ({"amount"}, set()),
        Kind.BUY_GET: ({"buy_quantity", "get_quantity", "percent"}, {"order_limit"}),
        Kind.FREE_SHIPPING: (set(), set()),
    }

    is_automatic = models.BooleanField(default=False, help_text=_("Applies with no code."))
    name = models.CharField(max_length=100, blank=True, help_text=_("Shoppers see it."))
    #: An automatic discount is given one, which nobody can enter. Orders know it by that.
    code = models.CharField(
        max_length=40,
        blank=True,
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
    buy_quantity = models.PositiveIntegerField(null=True, blank=True, validators=QUANTITY)
    get_quantity = models.PositiveIntegerField(null=True, blank=True, validators=QUANTITY)
    order_limit = models.PositiveIntegerField(
        null=True, blank=True, validators=QUANTITY, help_text=_("Times in one order.")
    )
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
    #: The Y of "buy X, get Y". With neither, it is the same as the X.
    get_products = models.ManyToManyField(Product, blank=True, related_name="+")
    get_categories = models.ManyToManyField(Category, blank=True, related_name="+")
    #: Its own, since `SECRET_KEY` can change and its uses must still be recognised.
    salt = models.CharField(max_length=32, default=new_salt, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("discount")
        verbose_name_plural = _("discounts")
        indexes = [
            models.Index(
                fields=["ends"],
                condition=models.Q(is_automatic=True, is_active=True),
                name="coupon_automatic",
            ),
            models.Index(fields=["ends"], condition=models.Q(is_public=True), name="coupon_public"),
        ]

    def __str__(self) -> str:
        return self.name if self.is_automatic else self.code

    def clean(self) -> None:
        self.code = tidy_code(self.code)
        if self.is_automatic and not self.code:
            self.code = f"AUTO-{secrets.token_hex(5).upper()}"
        if self.kind == self.Kind.BUY_GET and self.percent is None:
            self.percent = FREE
        faults = self._faults_of_method() | self._faults_of_terms()
        if self.starts and self.ends and self.ends <= self.starts:
            faults["ends"] = _("The end must come after the start.")
        for field, used in self._most_uses().items():
            if (limit := getattr(self, field)) is not None and limit < used:
                faults[field] = _("It cannot be lower than the uses so far: %s.") % used
        if faults:
            raise ValidationError(faults)

    def _faults_of_method(self) -> dict[str, Any]:
        # Carts hold codes, and orders were told whether they had used one.
        if self.pk and Coupon.objects.filter(pk=self.pk, is_automatic=not self.is_automatic):
            return {"is_automatic": _("This cannot be changed. Make a new discount.")}
        if self.is_automatic:
            return {} if self.name else {"name": _("Give it a name for shoppers to see.")}
        return {} if self.code else {"code": _("Give a code, or make the discount automatic.")}

    def _faults_of_terms(self) -> dict[str, Any]:
        if self.kind not in self.TERMS:
            return {}
        needed, allowed = self.TERMS[self.kind]
        faults = {name: _("This kind of discount needs it.") for name in needed}
        faults = {name: fault for name, fault in faults.items() if not getattr(self, name)}
        for name in self.foreign_terms(self.kind):
            if getattr(self, name) is not None:
                faults[name] = _("Leave it empty for this kind of discount.")
        if self.cap is not None and not (self.cap and "cap" in allowed):
            faults["cap"] = _("Only a percent has a cap, which is above zero.")
        return faults

    @classmethod
    def foreign_terms(cls, kind: str) -> set[str]:
        """Those that belong to other kinds only."""
        every = {name for terms in cls.TERMS.values() for some in terms for name in some}
        return every.difference(*cls.TERMS[kind])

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
        if self.kind == self.Kind.BUY_GET:
            parts = [self._buy_get_in_words()]
        elif self.percent:
            parts = [percent_off(self.percent)]
        elif self.amount:
            parts = [_("%s off") % money.display(self.amount)]
        else:
            parts = [str(_("Free shipping"))]
        if self.cap:
            parts.append(_("up to %s") % money.display(self.cap))
        if self.minimum_spend:
            parts.append(_("when you spend %s") % money.display(self.minimum_spend))
        return ", ".join(parts)

    def _buy_get_in_words(self) -> str:
        names = {"buy": self.buy_quantity, "get": self.get_quantity}
        if self.percent == FREE:
            words = _("Buy %(buy)s, get %(get)s free") % names
        else:
            off = percent_off(self.percent or FREE)
            words = _("Buy %(buy)s, get %(get)s at %(off)s") % (names | {"off": off})
        if not (times := self.order_limit):
            return words
        limit = ngettext("once per order", "up to %(times)s times per order", times)
        return f"{words}, {limit % {'times': times}}"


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
