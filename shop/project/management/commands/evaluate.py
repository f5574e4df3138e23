import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

import shop


class Command(BaseCommand):
    help = "Run evaluation cases against the clerk, on a throwaway demo shop."
    requires_system_checks = []

    def run_from_argv(self, argv: list[str]) -> None:
        """The options are the child's, and so is `--help`."""
        self.handle(*argv[2:])

    def print_help(self, prog_name: str, subcommand: str) -> None:
        self.handle("--help")

    def add_arguments(self, parser: Any) -> None:
        parser.add_argument("args", nargs="...")

    def handle(self, *args: str, **options: Any) -> None:
        # A process has one set of settings, and this one's are the live shop's.
        command = [sys.executable, "-P", "-m", "shop.project.evaluation", *args]
        paths = [str(Path(shop.__file__).parent.parent), os.environ.get("PYTHONPATH")]
        search = {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        child = subprocess.Popen(command, env=os.environ | search)
        # Ctrl-C reaches the child by itself. It then reports on the trials so far, and tidies up.
        handlers = {
            signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
            signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: child.terminate()),
        }
        try:
            status = child.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if status:
            sys.exit(status)
