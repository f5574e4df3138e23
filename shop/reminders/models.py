from django.db import models
from django.utils import timezone


class Reminder(models.Model):
    """A checkout that was begun. It waits until it is due, and is then sent or deleted."""

    #: A shopper's key, as on their cart.
    owner = models.CharField(max_length=50, db_index=True)
    email = models.EmailField()
    #: See `shop.jobs.mail.mailbox`.
    mailbox = models.CharField(max_length=254, db_index=True)
    #: `Shopper.network`. Empty where the address is known to be the shopper's own.
    network = models.CharField(max_length=20, blank=True)
    #: Whether the checkout's box is ticked. It becomes consent once the address is final.
    is_ticked = models.BooleanField(default=False)
    #: The ids of what was in the cart.
    variants = models.JSONField(default=list)
    begun = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField()
    sent = models.DateTimeField(null=True, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["owner"], condition=models.Q(sent=None), name="one_waiting_reminder"
            )
        ]

    def __str__(self) -> str:
        return f"Reminder {self.pk}"
