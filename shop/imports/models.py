from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Upload(models.Model):
    """A file that staff sent, from its check to its last batch."""

    class Status(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        FAULTY = "faulty", _("Has faults")
        READY = "ready", _("Ready to import")
        WRITING = "writing", _("Importing")
        DONE = "done", _("Imported")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    #: Its importer's name.
    kind = models.CharField(max_length=30)
    name = models.CharField(_("file"), max_length=255)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    created = models.DateTimeField(_("uploaded"), default=timezone.now)
    language = models.CharField(max_length=20)
    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    #: What the check found: the fields of a `Report`, or `faults`.
    report = models.JSONField(default=dict)
    #: How many records have been written, by their outcome.
    written = models.JSONField(default=dict)
    #: Records checked, and records written.
    size = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    #: Counts the checks begun. One that finds a higher number here has been replaced, and ends.
    check_number = models.PositiveSmallIntegerField(default=0)
    #: When the running check last showed that it is alive.
    heard = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view",)
        permissions = [("move_in", _("Can import customers, past orders and redirects"))]
        verbose_name = _("file from another shop")
        verbose_name_plural = _("files from another shop")

    def __str__(self) -> str:
        return self.name

    @property
    def is_running(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.WRITING)


class Piece(models.Model):
    """Part of an upload's file, or one batch of its records. The storage may be public."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    #: The check that made the batch. 0 for the file itself.
    check_number = models.PositiveSmallIntegerField(default=0)
    content = models.BinaryField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()


class ImportedCustomer(models.Model):
    """An address that an import has dealt with, so that no later one undoes what its owner did."""

    #: A keyed hash, since it must outlast the account's erasure.
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()
