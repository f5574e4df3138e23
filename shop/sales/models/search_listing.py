"""In a module of its own: beside a `ManyToManyField`, an abstract model sends mypy into a loop."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class SearchListing(models.Model):
    """What a search engine shows for a page."""

    seo_title = models.CharField(
        _("title for search engines"),
        max_length=255,
        blank=True,
        help_text=_("About 60 characters show. Empty: the name."),
    )
    seo_description = models.CharField(
        _("description for search engines"),
        max_length=1000,
        blank=True,
        help_text=_("About 160 characters show. Empty: the start of the description."),
    )

    class Meta:
        abstract = True
