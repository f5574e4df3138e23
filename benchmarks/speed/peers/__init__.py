"""Drivers of the peers, each run by a `Worker` in the peers' own environment."""
