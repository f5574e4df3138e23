"""Shopclerk timed beside its peers. docs/speed.md gives the methods and the current figures.

`sections` decide what is compared. The work itself runs in other processes: the drivers in `ours`
under this Python, and those in `peers` under the peers' own.
"""
