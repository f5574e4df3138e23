"""Helping shoppers to find products, and telling the owner what they did not find."""
