"""Discounts, shipping and tax, worked out over plain lines."""
