"""The REST API. Its OpenAPI document is all that the clerk knows of the shop."""
