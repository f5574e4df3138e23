"""Cancellations, withdrawals, returns and exchanges."""
