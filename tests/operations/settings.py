"""A real shop's settings, with Stripe on loopback and shorter waits."""

import os
from datetime import timedelta

from agentcore import Model
from shop.project.settings import *  # noqa: F403
from shop.project.settings import CLERK

STRIPE_API_BASE = os.environ["TEST_STRIPE_ORIGIN"]
# Or the servers would stand in, and hide a Celery that never came back.
SHOP_CELERY_GRACE = timedelta(hours=1)
CLERK["MODEL"] = f"{__name__}.model"


def model():
    return Model.from_env(timeout=4, retries=1)
