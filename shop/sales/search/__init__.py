"""Full-text search, kept in ordinary tables so that every database gives the same results."""
