from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.orders.models import Order
from shop.sales.models import Product


class Favourite(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "product"], name="favoured_once")]

    def __str__(self) -> str:
        return str(self.product)


class Review(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="reviews")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        null=True,
        related_name="+",
        verbose_name=_("customer"),
    )
    #: In place of a user: the order from which a guest wrote it.
    order = models.ForeignKey(Order, models.CASCADE, null=True, related_name="+", editable=False)
    rating = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(5)]
    )
    text = models.CharField(max_length=2000, blank=True)
    is_hidden = models.BooleanField(_("hidden"), default=False)
    created = models.DateTimeField(default=timezone.now)

    FOUND_BY = ("text",)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view", "change")
        constraints = [
            models.UniqueConstraint(fields=["user", "product"], name="reviewed_once"),
            models.UniqueConstraint(fields=["order", "product"], name="reviewed_once_by_a_guest"),
            models.CheckConstraint(
                condition=models.Q(user__isnull=True) ^ models.Q(order__isnull=True),
                name="by_a_customer_or_a_guest",
            ),
            models.CheckConstraint(condition=models.Q(rating__range=(1, 5)), name="one_to_five"),
        ]

    def __str__(self) -> str:
        return _("Review %s") % self.pk

    @property
    def author(self) -> str:
        """The name that the public sees, such as "Sam S.". Some give an email as their name."""
        name = buyer.name if (buyer := self.user or self.order) else ""
        words = [] if "@" in name else name.split()
        if len(words) > 1:
            return f"{words[0]} {words[-1][0]}."
        return words[0] if words else str(_("A buyer"))


class Question(models.Model):
    """It becomes public, without its asker's name, once staff have answered it."""

    product = models.ForeignKey(Product, models.CASCADE, related_name="questions")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("customer")
    )
    text = models.CharField(_("question"), max_length=500)
    answer = models.CharField(max_length=2000, blank=True)
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", editable=False
    )
    is_hidden = models.BooleanField(_("hidden"), default=False)
    created = models.DateTimeField(default=timezone.now)

    FOUND_BY = ("text",)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return _("Question %s") % self.pk
