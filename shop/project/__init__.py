"""Wiring: settings, URLs, the ASGI application and Celery."""
