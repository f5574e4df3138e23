"""Checkout, changes, deliveries and invoices."""
