import asyncio
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agentcore import ModelError, check_model
from chat.core import runtime

FAULTS = {
    "unconfigured": "Nothing to check",
    "key": "The key is the fault",
    "credit": "Credit is the fault",
    "address": "The address is the fault",
    "model": "The model's name is the fault",
    "tools": "No tool support",
    "busy": "The provider is busy or down",
    "empty": "The model gave no answer",
    "filter": "The provider filtered the request",
    "request": "The provider refused the request",
}


class Command(BaseCommand):
    help = "Ask the clerk's model for one tool call, and name the fault if it fails."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            reply = asyncio.run(check_model(runtime.model()))
        except ModelError as error:
            raise CommandError(f"{FAULTS[error.fault]}. {error}") from error
        self.stdout.write(
            f"{reply.model} works: it made a tool call in {reply.seconds:.1f} s, "
            f"using {reply.usage.total} tokens."
        )
