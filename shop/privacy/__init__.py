"""What the shop keeps about a person, and its erasure."""
