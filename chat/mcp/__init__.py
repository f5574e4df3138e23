"""A user's tools for their own assistant, over the Model Context Protocol."""
