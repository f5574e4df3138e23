from django.conf import settings


def absolute_url(path: str) -> str:
    """The full address of a page, from the settings: a request's Host header can be forged."""
    return f"{settings.SHOP_URL}{path}"
