"""Drivers of Shopclerk, each run by a `Worker`."""
