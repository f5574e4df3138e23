"""Customers and staff, their addresses and their API tokens."""
