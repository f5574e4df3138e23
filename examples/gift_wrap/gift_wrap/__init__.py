"""Paid gift wrap. The shopper's choice is kept in the cart's metadata, and then the order's:

{"gift_wrap": {"wanted": true, "message": "Happy birthday"}}
"""

#: The key in the metadata, and the fee's code.
KEY = "gift_wrap"
MAX_MESSAGE = 200
