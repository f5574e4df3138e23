"""What is worked out ahead, so that browsing reads only the rows that it shows."""

from collections.abc import Iterable


def refresh(product_ids: Iterable[int]) -> None:
    """Call after products, their variants, pictures or categories change. Stock needs no call."""
