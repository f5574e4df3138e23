"""Play money, for the demo and for tests. It needs `SHOP_DEMO`, and gives way to Stripe."""

from shop.payments.sandbox.gateway import SandboxGateway, decline, pay, save_method, turn_down

__all__ = ["SandboxGateway", "decline", "pay", "save_method", "turn_down"]
