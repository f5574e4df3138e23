"""What the shop says in its own words: its policy pages."""
