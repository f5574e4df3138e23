from django.db import models
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """A task that must still run. It is committed with its cause, and deleted when done."""

    task = models.CharField(max_length=200)
    arguments = models.JSONField()
    #: None once it is given up.
    due = models.DateTimeField(null=True, db_index=True)
    given_up = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    last_error = models.TextField(blank=True)

    def __str__(self) -> str:
        return _("Job %s") % self.pk
