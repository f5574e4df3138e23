from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.models import AnonymousUser
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rest_framework.test import force_authenticate

from agentcore import Tool
from agentcore.drf import Caller, schema_warnings
from chat.conf import config
from chat.core import runtime


class Command(BaseCommand):
    help = "List the clerk's tools for a user, and flag those with no usable schema."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", nargs="?", help="The name they sign in with. Default: a guest.")
        parser.add_argument("--staff", action="store_true", help="In a staff conversation.")
        parser.add_argument("--strict", action="store_true", help="Fail if any tool is flagged.")

    def handle(self, *, user: str | None, staff: bool, strict: bool, **options: Any) -> None:
        request = Caller().request()
        request.user = _find(user) if user else AnonymousUser()
        if staff and not getattr(request.user, "is_staff", False):
            raise CommandError("Only staff can have a staff conversation.")
        if user:
            force_authenticate(request, request.user)
        site = runtime.site()
        tools = site.toolbox.only(site.permitted(request, runtime.tools_of_kind(for_staff=staff)))

        width, flagged = max((len(tool.name) for tool in tools), default=0), 0
        for tool in tools:
            self.stdout.write(f"{tool.name:{width}}  {tool.effect:10}  {_where(tool)}")
            flagged += bool(found := list(schema_warnings(site, tool)))
            for gap in found:
                self.stdout.write(self.style.WARNING(f"  ! {gap}"))
        if site.skipped:
            self.stdout.write("\nNot tools for anyone:")
        for skipped in site.skipped:
            self.stdout.write(f"  {skipped.operation}  {skipped.reason}")
        if not (config().paths or config().tags or config().staff_paths):
            self.stdout.write("\nNothing is opted in: set CLERK['PATHS'] or CLERK['TAGS'].")
        self.stdout.write(f"\nTools for {user or 'a guest'}: {len(tools)}. Flagged: {flagged}.")
        if strict and flagged:
            raise CommandError("Correct the flagged schemas, or hide those operations.")


def _find(name: str) -> Any:
    model = get_user_model()
    try:
        user = model._default_manager.get_by_natural_key(name)
    except model.DoesNotExist:
        raise CommandError(f"No user has the {model.USERNAME_FIELD} {name}.") from None
    if not user.is_active:
        raise CommandError(f"{name} is not active, and so cannot sign in.")
    return user


def _where(tool: Tool) -> str:
    return f"{tool.operation}{'' if tool.listed else '  (never offered)'}"
