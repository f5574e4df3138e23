"""Cards through Stripe. The SDK loads with this package, when the gateway is first needed.

A payment never rests on an idempotency key, which Stripe forgets after a day and under which it
replays even a 500. What is created first moves no money, and can be paid only once and only after
its id is stored: a Checkout Session by its link, a PaymentIntent by being confirmed.
"""

from shop.payments.stripe.gateway import StripeGateway

__all__ = ["StripeGateway"]
