from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from shop.sales.search import words


class Synonyms(models.Model):
    """Words that find each other's products."""

    words = models.CharField(
        _("words"),
        max_length=500,
        help_text=_("Separated by commas, as in “beanie, toque, woolly hat”. Each finds them all."),
    )

    class Meta:
        default_permissions = ()
        ordering = ["words", "pk"]
        verbose_name = verbose_name_plural = _("synonyms")

    def __str__(self) -> str:
        return self.words

    @classmethod
    def groups(cls) -> tuple[str, ...]:
        return tuple(cls.objects.values_list("words", flat=True))

    def clean(self) -> None:
        phrases = [found for each in self.words.split(",") if (found := words.fold(each).split())]
        if self.words and (len(phrases) < 2 or max(map(len, phrases)) > 2):
            message = _("Give two or more names, each of one or two words, with commas between.")
            raise ValidationError({"words": message})
