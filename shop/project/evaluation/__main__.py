"""The child process of `manage.py evaluate`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from agentcore.evaluation import Subject, command
from shop.project import own_settings
from shop.project.evaluation.throwaway import read_dotenv, throwaway_shop

SHIPPED = [Path(__file__).with_name("cases") / name for name in ("requests.csv", "scenarios.yaml")]


@contextmanager
def demo_clerk(turn_seconds: float | None) -> Iterator[Subject]:
    with (
        throwaway_shop(turn_seconds, own_settings.choose()),
        closing(import_module("shop.project.evaluation.clerk").DemoClerk()) as clerk,
    ):
        yield clerk


def _stop_as_by_ctrl_c(*_signal: object) -> None:
    # Once: a signal to the whole group arrives again from the parent.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    # A shell starts a background job with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, _stop_as_by_ctrl_c)
    read_dotenv()
    sys.exit(command.main(sys.argv[1:], demo_clerk, prog="manage.py evaluate", cases=SHIPPED))
