"""Running the shop: serving, backups, the audit and the checks before a start."""
