"""How a request gets from the socket to Django, and the limits on its way."""
