"""What every process of a real shop does before it starts."""

import logging

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from redis import AuthenticationError, Redis, RedisError, ResponseError

from agentcore import fetch_embedding_model
from shop.core import database
from shop.operations.checks import deployment
from shop.sales.search import vectors

logger = logging.getLogger(__name__)


def open_shop(host: str = "127.0.0.1", workers: int = 1, *, may_be_demo: bool = False) -> None:
    """Raise `CommandError` unless the settings and the database are fit to take real money."""
    if found := deployment.faults(host, workers):
        raise CommandError("\n".join(found))
    _greet_redis()
    if database.prepare(upgrade=True).is_demo and not may_be_demo:
        raise CommandError(
            "This data is the demo's, with its users and its play money. "
            "Give the real shop its own SHOP_DATA_DIR, or DATABASE_URL."
        )
    if settings.SECURE_SSL_REDIRECT and "_test_" in settings.STRIPE_SECRET_KEY:
        logger.warning("STRIPE_SECRET_KEY is a test key, so anyone can pay with a test card.")


def _greet_redis() -> None:
    """A Redis that refuses us is set up wrongly. One that is away must not keep the shop shut."""
    if not settings.REDIS_URL:
        return
    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=5) as client:
            client.ping()
    except (AuthenticationError, ResponseError, TypeError, ValueError) as error:
        raise CommandError(f"REDIS_URL cannot be used: {error}") from None
    except RedisError as error:
        logger.error("Nothing answers at REDIS_URL. The shop starts without it: %s", error)


def open_for_another_server() -> None:
    """Which may be a developer's, with the demo's data."""
    open_shop(workers=settings.WEB_CONCURRENCY, may_be_demo=not deployment.is_public())
    connection.close()
    fetch_embedding_model()
    vectors.fetch()


def open_for_celery() -> None:
    if not settings.REDIS_URL:
        raise CommandError("Set REDIS_URL. Without it, `serve` runs the jobs by itself.")
    open_shop()
    connection.close()
    vectors.fetch()
