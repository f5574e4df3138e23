"""Lets apps outside the shop, such as the chat, take part in a customer's export and erasure."""

from django.dispatch import Signal

#: Sent with `user`. Each receiver returns a dict of JSON values, which is added to the export.
exporting = Signal()

#: Sent with `user`, in the transaction that erases the account.
erasing = Signal()
