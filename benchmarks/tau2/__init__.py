"""tau2's retail tasks, played on a throwaway shop. docs/reference/tau2.md says what that shows.

`store`, `tasks` and `rules` work out the right end state, and import nothing of the shop.
"""
