from django.db import models

from shop.orders.models.orders import Order


class GuestAccess(models.Model):
    """Lets a shopper reach a guest order that they placed, or whose link they opened."""

    order = models.ForeignKey(Order, models.CASCADE, related_name="+")
    holder = models.CharField(max_length=50)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["holder", "order"], name="one_pass_each")]

    def __str__(self) -> str:
        return str(self.order)
