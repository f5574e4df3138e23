"""Long work that staff start in the admin, and that goes on without them."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.sales.models.catalogue import Picture


class ImportJob(models.Model):
    """An uploaded product file, from its check to its last batch."""

    class Status(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        FAULTY = "faulty", _("Has faults")
        READY = "ready", _("Ready to import")
        #: Checked once more, since the shop may have changed after the preview.
        STARTING = "starting", _("Starting")
        WRITING = "writing", _("Importing")
        DONE = "done", _("Imported")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    name = models.CharField(_("file"), max_length=255)
    #: Its name in the storage, which cannot be guessed and is never shown. Empty once deleted.
    stored = models.CharField(max_length=100, blank=True)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    created = models.DateTimeField(_("uploaded"), default=timezone.now)
    language = models.CharField(max_length=20)
    #: The fields of `importing.Settings`.
    choices = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    report = models.JSONField(default=dict)
    message = models.TextField(blank=True)
    #: Rows while it is checked, and products while it is written. `size` is 0 until it is known.
    done = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    #: Counts the checks begun. One that finds a higher number here has been replaced, and ends.
    check_number = models.PositiveIntegerField(default=0)
    #: When the running check last showed that it is alive, and how many died before it.
    heard = models.DateTimeField(null=True)
    deaths = models.PositiveSmallIntegerField(default=0)
    #: Set from start to end, and unique: two files at once could give two products one handle.
    has_turn = models.BooleanField(null=True, unique=True)

    class Meta:
        ordering = ["-pk"]
        default_permissions = ("view",)
        permissions = [("import_products", _("Can import products, and so change any of them"))]
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return self.name

    @property
    def is_running(self) -> bool:
        return self.status in (self.Status.CHECKING, self.Status.STARTING, self.Status.WRITING)

    @property
    def is_waiting(self) -> bool:
        """For a person to decide."""
        return self.status in (self.Status.FAULTY, self.Status.READY)


class ImportBatch(models.Model):
    """Listings that are yet to be written. It is deleted in the transaction that writes them."""

    job = models.ForeignKey(ImportJob, models.CASCADE, related_name="batches")
    check_number = models.PositiveIntegerField()
    listings = models.TextField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()


class PictureChore(models.Model):
    """A picture that waits to be copied or sized, or for which that failed."""

    picture = models.OneToOneField(Picture, models.CASCADE, primary_key=True, related_name="chore")
    #: When to try next. Empty once it has failed for good.
    due = models.DateTimeField(null=True, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    failure = models.CharField(_("reason"), max_length=255, blank=True)

    class Meta:
        default_permissions = ()
        verbose_name = _("picture that was not copied")
        verbose_name_plural = _("linked pictures")

    def __str__(self) -> str:
        return str(self.picture)


class DiscardedFile(models.Model):
    """A stored file that a row has let go of. It waits to be deleted."""

    name = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
