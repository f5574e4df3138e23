"""A clerk for any Django REST framework site: a websocket chat over the site's own API."""
