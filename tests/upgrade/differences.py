"""What reads differently after an upgrade."""

import re

#: Each is a fault that a migration repairs, or an answer that was wrong. CHANGELOG.md has them.
MEANT = [
    # The index is built anew, so lists show the pictures that were added without telling it.
    r"\w+ (products|favourites)/\S* results \d+ image",
    # Refunds that are not yet sent count apart, as `refunds_pending`.
    r"staff staff/reports/revenue/\S+ (overall|steps \d+) refunded",
    # The tax report has a row for each place too.
    r"staff staff/reports/tax/\S+ results",
    # The model server's address is not a customer's to know.
    r"pat account/export/ more conversations \d+ traces \d+ record spans \d+ facts (host|port)",
    # "Back in stock" is for staff only.
    r"(pat|zoe) (account/export/ orders \d+|orders/\d+/) (history|last_change)",
    # An exchanged unit is no longer counted as both sold again and refunded.
    r"(pat account/export/ orders 13|pat orders/6/|staff staff/orders/6/)"
    r" (subtotal|discount|coupons 0 saves|tax|total|credited)",
    r"(pat orders/ results 13|staff staff/orders/ results 17) total",
]

#: Permissions that moved to another app, as they were named and as they are.
MOVED = {
    r'"support\.(\w+_policy)"': r'"content.\1"',
    r'"support\.(\w+_(review|question))"': r'"reviews.\1"',
    r'"core\.(\w+)_duework"': r'"jobs.\1_job"',
}


def renamed(text):
    for old, new in MOVED.items():
        text = re.sub(old, new, text)
    return text


def between(old, new, path=""):
    """Pairs of a path and its two values, for all that was lost or changed. More may be added."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from between(value, new.get(key, "(gone)"), f"{path} {key}".strip())
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from between(*pair, f"{path} {number}")
    elif old != new:
        yield path, (old, new)
