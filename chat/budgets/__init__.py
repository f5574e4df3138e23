"""What visitors may use: rates, daily tokens and the monthly cap, and the owner's alerts."""
