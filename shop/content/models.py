from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


class Policy(models.Model):
    title = models.CharField(max_length=100)
    slug = models.SlugField(
        unique=True, help_text=_("The end of its address. Checkout links the one called “terms”.")
    )
    body = models.TextField(
        validators=[MaxLengthValidator(100_000)],
        help_text=_("Markdown. The clerk quotes it a paragraph at a time, with its heading."),
    )
    is_published = models.BooleanField(_("published"), default=True)

    class Meta:
        ordering = ["title", "pk"]
        verbose_name_plural = _("policies")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"/policies/{self.slug}/"
