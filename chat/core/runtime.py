"""What one process shares among all its chats: the tools, the model and the threads."""

import dataclasses
import functools
import threading
from collections.abc import Callable
from typing import Any

from django.core.signals import setting_changed
from django.dispatch import receiver
from django.urls import get_script_prefix, reverse
from django.utils.module_loading import import_string

from agentcore import Effect, Model, Router, Tool
from agentcore.drf import Pool, Site
from chat.conf import config
from chat.core import secrets, wording

# The chat's own rows have threads of their own, so that slow tools cannot hold up a lease.
# With only a few, all would wait for SQLite's write lock, and every chat behind them.
records = Pool(16, "clerk-records")

_building = threading.Lock()


@functools.cache
def calls() -> Pool:
    return Pool(config().threads, "clerk-calls")


def site() -> Site:
    with _building:
        return _site()


@functools.cache
def _site() -> Site:
    return build_site(lambda tool: wording.in_site_language(_staff_writes_wait(tool)))


def build_site(adapt: Callable[[Tool], Tool] = lambda tool: tool) -> Site:
    clerk = config()
    handoff = "/" + reverse("chat:handoff").removeprefix(get_script_prefix())
    return Site.build(
        paths=[*clerk.paths, *clerk.staff_paths, handoff],
        tags=clerk.tags,
        overrides=clerk.overrides,
        adapt=adapt,
    )


def _staff_writes_wait(tool: Tool) -> Tool:
    if is_for_staff(tool) and tool.effect is Effect.REVERSIBLE:
        return dataclasses.replace(tool, effect=Effect.CONFIRM)
    return tool


def is_for_staff(tool: Tool) -> bool:
    return bool(tool.operation and tool.operation.path.startswith(tuple(config().staff_paths)))


def tools_of_kind(*, for_staff: bool) -> list[Tool]:
    return [tool for tool in site().toolbox if is_for_staff(tool) == for_staff]


@functools.cache
def router(*, for_staff: bool) -> Router:
    """Over all the tools of a kind of conversation, so that a guest can be told to sign in."""
    return Router(tools_of_kind(for_staff=for_staff), secrets=secrets.patterns())


@functools.cache
def model() -> Model:
    """Raises `NoModel` if none is set up, and another `ModelError` if it is set up wrongly."""
    make = import_string(config().model) if config().model else Model.from_env
    return make()


@receiver(setting_changed)
def _forget(setting: str, **kwargs: Any) -> None:
    if setting in ("CLERK", "ROOT_URLCONF", "LANGUAGE_CODE"):
        _site.cache_clear()
        router.cache_clear()
        model.cache_clear()
