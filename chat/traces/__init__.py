"""A stored record of each turn, for the people who must find out why one went wrong."""
