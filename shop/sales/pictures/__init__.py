"""Pictures in the shop's own storage.

`checks` says what counts as one, `addresses` and `fetching` get one from a link, `sizes` scales it,
and `chores` does those in the background.
"""
