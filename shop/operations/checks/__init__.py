"""The shop's system checks."""
