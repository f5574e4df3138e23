from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.sales.models.catalogue import Category, Markdown, Product

LEAST_OFF, MOST_OFF = Decimal("0.01"), Decimal(99)


class TimedSaleQuerySet(models.QuerySet["TimedSale"]):
    def unfinished(self) -> "TimedSaleQuerySet":
        """Running, or yet to start."""
        return self.filter(models.Q(ends=None) | models.Q(ends__gt=timezone.now()))


class TimedSale(models.Model):
    """A percent off regular prices for a while. It changes no price that a variant keeps."""

    class Status(models.TextChoices):
        SCHEDULED = "scheduled", _("Scheduled")
        RUNNING = "running", _("Running")
        ENDED = "ended", _("Ended")

    name = models.CharField(max_length=100, blank=True, help_text=_("Only staff see it."))
    percent = models.DecimalField(
        _("percent off"),
        max_digits=4,
        decimal_places=2,
        validators=[MinValueValidator(LEAST_OFF), MaxValueValidator(MOST_OFF)],
    )
    starts = models.DateTimeField(default=timezone.now)
    ends = models.DateTimeField(null=True, blank=True, help_text=_("Empty: until you end it."))
    everything = models.BooleanField(_("all products"), default=False)
    #: With the categories inside them, and the products that join them later.
    categories = models.ManyToManyField(Category, blank=True, related_name="+")
    products = models.ManyToManyField(Product, blank=True, related_name="+")

    objects = TimedSaleQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view", "add", "change")
        verbose_name = _("timed sale")
        verbose_name_plural = _("timed sales")

    def __str__(self) -> str:
        return self.name or self.offer

    @property
    def offer(self) -> str:
        return _("%s%% off") % f"{Decimal(self.percent).normalize():f}"

    @property
    def status(self) -> Status:
        now = timezone.now()
        if self.ends and self.ends <= now:
            return self.Status.ENDED
        return self.Status.SCHEDULED if self.starts > now else self.Status.RUNNING

    @property
    def covers(self) -> list[str]:
        if self.everything:
            return [str(_("All products"))]
        return [*map(str, self.categories.all()), *map(str, self.products.all())]

    @property
    def markdown(self) -> Markdown:
        ends = self.ends.isoformat() if self.ends else None
        return Markdown(self.pk, str(self.percent), self.starts.isoformat(), ends)
