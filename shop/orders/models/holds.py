from django.db import models

from shop.orders.models.orders import Order


class Hold(models.Model):
    """Where an unpaid order came from, unless its buyer is trusted."""

    order = models.OneToOneField(Order, models.CASCADE, primary_key=True, related_name="hold")
    #: `Shopper.network`.
    network = models.CharField(max_length=20, db_index=True)

    def __str__(self) -> str:
        return str(self.order)
