"""Lets other apps, such as the chat, take part in what happens to an account."""

from django.dispatch import Signal

#: Sent with `user`. Each receiver returns a dict of JSON values, which is added to the export.
exporting = Signal()

#: Sent with `user`, in the transaction that erases the account.
erasing = Signal()

#: Sent with `user`, when the password is reset through an address that was never verified. Whoever
#: did that may not be who made the account.
claimed = Signal()
