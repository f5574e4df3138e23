"""Shopclerk timed beside its peers. docs/reference/speed.md has the method and the figures.

`sections` decide what is compared. The work itself runs in other processes: the drivers in `ours`
under this Python, and those in `peers` under the peers' own.
"""
