"""The slow work that a server does once, before its first visitor."""

import logging

from agentcore import ModelError, NoModel
from chat.core import runtime

logger = logging.getLogger(__name__)


def warm_up() -> None:
    """Build the tools, their index and router, and set up the model. Nothing is sent to it."""
    runtime.site().toolbox.warm()
    runtime.router(for_staff=False).warm()
    try:
        runtime.model()
    except NoModel:
        logger.info("No model is set up, so the clerk runs in guided mode.")
    except ModelError as error:
        logger.error("The clerk's model is set up wrongly: %s", error)
