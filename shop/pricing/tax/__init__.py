"""Tax. `parts` is its arithmetic, and `rules` says what holds for a sale."""
