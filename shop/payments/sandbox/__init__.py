"""Play money, for the demo and for tests. It is a gateway only while `SHOP_DEMO` is on."""

from shop.payments.sandbox.gateway import SandboxGateway, decline, pay, save_method, turn_down

__all__ = ["SandboxGateway", "decline", "pay", "save_method", "turn_down"]
