"""Where an address that is gone leads now."""
