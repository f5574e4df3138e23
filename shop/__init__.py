"""The shop: one Django app for each part of the trade."""
