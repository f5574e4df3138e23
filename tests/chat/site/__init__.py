"""A small theatre's API: a DRF site that has nothing to do with the shop."""
