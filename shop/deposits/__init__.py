"""The customer's prepaid balance, as a ledger."""
