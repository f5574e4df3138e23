"""Refusals: a stable code for programs, and a sentence that tells a person what to do next."""


class ShopError(Exception):
    """A request that breaks a rule of the shop. Pages show `message`; the API adds `code`."""

    status = 409

    def __init__(self, code: str, message: object, *, field: str | None = None) -> None:
        super().__init__(str(message))
        self.code = code
        self.message = str(message)
        self.field = field


class Invalid(ShopError):
    """The request itself is wrong, whatever state the shop is in."""

    status = 400


class SignInRequired(ShopError):
    """Only a customer with an account can do this."""

    status = 401

    def __init__(self, message: object, *, field: str | None = None) -> None:
        super().__init__("not_authenticated", message, field=field)


class NotFound(ShopError):
    """The thing does not exist, or belongs to someone else. The two look the same."""

    status = 404

    def __init__(self, message: object, *, field: str | None = None) -> None:
        super().__init__("not_found", message, field=field)


class Stale(ShopError):
    """What the person agreed to is no longer what would happen."""

    status = 412
