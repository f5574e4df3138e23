"""Customers' own assistants: OAuth for `/mcp`, on django-oauth-toolkit.

An assistant becomes a `Client` in `clients` or `documents`, and the customer allows it in `pages`.
`endpoints` gives it tokens, which `authentication` takes at `/mcp` alone. `connections` ends them.
"""
