"""Routing a message, with the page that it came from and the cards that are on screen."""

import asyncio
from collections.abc import Mapping
from datetime import datetime
from itertools import takewhile

from django.utils import timezone

from agentcore import Route, Router, Scene, Shown, Step
from chat.conversations import Frame
from chat.core import runtime
from chat.turns import frames
from chat.turns.turn import Turn

RECENT_ENTRIES = 30


async def route(turn: Turn, message: frames.Message, seen: Scene | None = None) -> Route:
    """Its tool may be one that the visitor lacks, as a guest lacks a customer's."""
    seen = seen or await scene(turn, message.rows)
    return await asyncio.to_thread(lambda: router(turn).route(message.text, seen))


def router(turn: Turn) -> Router:
    return runtime.router(for_staff=turn.session.conversation.for_staff)


async def scene(turn: Turn, on_page: Mapping[str, str]) -> Scene:
    cards = Shown.in_history(turn.history.messages)
    recent = await runtime.records.run(_since_the_page_loaded, turn)
    # A card from before the visitor went to this page is further from their mind than the page.
    newer = sum(frame["type"] == "tool_result" and frame["ok"] for frame in recent)
    shown = [*cards[:newer], *await _page(turn, on_page), *cards[newer:]]
    return Scene(shown, datetime.now(timezone.get_current_timezone()).date(), _asking(turn, recent))


def _since_the_page_loaded(turn: Turn) -> list[Frame]:
    """Newest first."""
    entries = turn.session.conversation.entries.filter(created__gte=turn.session.since)
    earlier = entries.exclude(turn=turn.id).order_by("-pk")
    return list(earlier.values_list("frame", flat=True)[:RECENT_ENTRIES])


async def _page(turn: Turn, on_page: Mapping[str, str]) -> list[Shown]:
    """What the page is about, read as the visitor, so that its name and its options are known."""
    shown = []
    for listing, row in list(on_page.items())[:2]:
        step = await asyncio.to_thread(lambda *given: router(turn).opening(*given), listing, row)
        if step and step.tool.name in turn.tools and (result := await turn.send(*step)).ok:
            shown.append(Shown(step.tool.name, step.arguments, result.data))
    return shown


def _asking(turn: Turn, recent: list[Frame]) -> Step | None:
    """The form that was opened last, or the question "which one?", if nothing has come since."""
    for frame in takewhile(lambda frame: frame.get("turn") == recent[0].get("turn"), recent):
        is_asking = frame["type"] == "form" or frame.get("code") == "which"
        if is_asking and (tool := turn.tools.get(frame["tool"])):
            return Step(tool, frame.get("arguments", {}))
    return None
