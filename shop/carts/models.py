from django.db import models

from shop.sales.models import Variant


class Cart(models.Model):
    #: A shopper's key.
    owner = models.CharField(max_length=50, unique=True)
    coupon_codes = models.JSONField(default=list)
    #: Codes that came by a discount link. They wait until they apply, and stop no checkout.
    linked_codes = models.JSONField(default=list)
    #: The ids of the `Code`s of the gift cards that are to pay.
    gift_cards = models.JSONField(default=list)
    #: What has been entered on the checkout's page so far, by field.
    draft = models.JSONField(default=dict)
    #: See `shop.core.metadata`. It goes with the cart to its order.
    metadata = models.JSONField(default=dict)
    #: Right to within a day.
    changed = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Cart {self.pk}"


class CartLine(models.Model):
    cart = models.ForeignKey(Cart, models.CASCADE, related_name="lines")
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="+")
    quantity = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["cart", "variant"], name="one_line_each")]

    def __str__(self) -> str:
        return f"{self.quantity} × {self.variant}"
