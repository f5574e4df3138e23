"""A picture on its way into the storage, be it a product's or the logo.

`checks` says what counts as one, `metadata` takes the camera's notes out, and `forms` does both
for an upload. `photos` redraws what shoppers send.
"""
