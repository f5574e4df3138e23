"""A day's parcels: picking, packing and shipping many orders at once."""
