"""Pictures in the shop's own storage.

`fetching` gets one from a link, `sizes` scales it, and `chores` does those in the
background. `files` deletes what is no longer shown. `gallery` picks a variant's.
"""
