from django.db import models
from django.utils.translation import gettext_lazy as _


class Job(models.Model):
    """A call that must still be made. It is committed with its cause, and deleted when done."""

    #: The function's dotted path.
    task = models.CharField(max_length=200)
    arguments = models.JSONField()
    #: None once it is given up.
    due = models.DateTimeField(null=True, db_index=True)
    given_up = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    last_error = models.TextField(blank=True)

    def __str__(self) -> str:
        return _("Job %s") % self.pk
