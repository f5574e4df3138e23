"""Which tool a message asks for, how sure that is, and with which arguments."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from agentcore.routing import examples, records
from agentcore.routing.examples import Intent
from agentcore.routing.filling import IN_VIEW, Filling
from agentcore.routing.route import LIKELY, Route, Scene, Step
from agentcore.routing.sources import Sources
from agentcore.routing.wording import Aliases, Said
from agentcore.tool import Tool

if TYPE_CHECKING:
    from agentcore.routing.classifier import Classifier

MAX_TEXT = 500
"""Of a longer message, the start and the end are read."""
RANKED = 5
ABOUT = 0.5
POINTED = 0.9
"""The confidence in words that do nothing but single out a record on screen."""


class Router:
    """Learns from the tools' `examples` on first use, or on `warm()`. It calls nothing.

    With `embeddings=False`, or without the embedding model, it goes by spelling alone.
    """

    def __init__(self, tools: Iterable[Tool], *, embeddings: bool = True) -> None:
        listed = [tool for tool in tools if tool.listed]
        self._sources = Sources(listed)
        self._intents = list(examples.intents(listed))
        self._task_words = examples.task_words(self._intents)
        self._aliases = Aliases(
            {value: words for t in listed for value, words in t.hints.get("aliases", {}).items()}
        )
        self._embeddings, self._lock = embeddings, threading.Lock()
        self._classifier: Classifier | None = None

    def warm(self) -> None:
        self._fitted()

    def route(self, text: str, scene: Scene | None = None) -> Route:
        """It takes a few ms of CPU."""
        text, scene = _clipped(text), scene or Scene()
        chances = list(zip(self._intents, self._fitted().probabilities(text), strict=True))
        by_tool: Counter[Tool] = Counter()
        for intent, chance in chances:
            if intent.tool:
                by_tool[intent.tool] += chance  # type: ignore[assignment]
        ranked = by_tool.most_common(RANKED)
        if pointed := self._pointed_at(text, scene):
            return replace(pointed, ranked=ranked)
        tool, confidence = self._likeliest(by_tool, text, scene)
        talk, chance = max((c for c in chances if not c[0].tool), key=lambda each: each[1])
        if tool is None or confidence < max(chance, LIKELY):
            if talk.talk and chance >= LIKELY:
                return Route(confidence=chance, talk=talk.talk, ranked=ranked)
            return Route(ranked=ranked)
        route = self.fill(tool, text, scene)
        intent = max((c for c in chances if c[0].tool is tool), key=lambda each: each[1])[0]
        return replace(self._preset(route, intent, text), confidence=confidence, ranked=ranked)

    def fill(self, tool: Tool, text: str, scene: Scene | None = None) -> Route:
        """The route to a tool that is chosen already. Call it again once its `lookup` is shown."""
        filling = Filling(tool, self._said(tool, _clipped(text)), scene or Scene(), self._sources)
        return Route(tool, 1, filling.arguments, filling.lookup)

    def opening(self, listing: str, row: object) -> Step | None:
        """The read that shows one row of the list tool so named, given the row's id."""
        tool = self._sources.tools.get(listing)
        detail = tool and self._sources.detail(tool)
        required = detail.schema.get("required", ()) if detail else ()
        return Step(detail, {required[0]: row}) if detail and len(required) == 1 else None

    def names(self, tool: Tool, text: str) -> str:
        """The words that do not ask for the tool, and so may name what it is to be used on."""
        return " ".join(self._said(tool, _clipped(text)).names.values())

    def mentions(self, row: object, words: str, *, by_name: bool = False) -> bool:
        """Whether a row of a result has all these words or, `by_name`, is called by them."""
        asked = Said(_clipped(words), self._aliases).unused
        return bool(asked) and asked <= records.stems_of(row, self._aliases, only_name=by_name)

    def is_about(self, text: str, rows: Sequence[object]) -> bool:
        """Whether the first rows that a search found bear on the text, or only came nearest."""
        text = _clipped(text)
        asked = Said(text, self._aliases, self._task_words[""]).names.keys()
        for row in rows[:2]:
            share = len(asked & records.stems_of(row, self._aliases)) / (len(asked) or 1)
            likeness = self._fitted().likeness(text, records.text_of(row)[:MAX_TEXT])
            if (share if likeness is None else likeness + share / 2) >= ABOUT:
                return True
        return False

    def _fitted(self) -> Classifier:
        with self._lock:
            if self._classifier is None:
                # Here, so that a program that never routes never imports numpy.
                from agentcore.routing.classifier import Classifier
                from agentcore.selection import embedding

                embedder = embedding.load() if self._embeddings else None
                self._classifier = Classifier([i.examples for i in self._intents], embedder)
            return self._classifier

    def _said(self, tool: Tool, text: str) -> Said:
        return Said(text, self._aliases, self._task_words.get(tool.name, ()))

    def _likeliest(
        self, by_tool: Counter[Tool], text: str, scene: Scene
    ) -> tuple[Tool | None, float]:
        """A list and the read of one of its rows are one wish, and an id decides between them."""
        pooled = Counter(by_tool)
        for tool, chance in by_tool.items():
            if (detail := self._sources.detail(tool)) and by_tool[detail] <= chance:
                pooled[tool] += by_tool[detail]
            elif detail:
                pooled[detail] += chance
        if not pooled:
            return None, 0
        tool, confidence = pooled.most_common(1)[0]
        if (detail := self._sources.detail(tool)) and not tool.text:
            said = self._said(detail, text)
            if said.take_number_after({self._sources.kind(tool)}):
                return detail, confidence
        return tool, confidence

    def _preset(self, route: Route, intent: Intent, text: str) -> Route:
        """A preset replaces the words to search for only if they name nothing."""
        tool, preset = route.tool, intent.arguments
        assert tool
        if tool.text in preset and self._said(tool, text).names:
            return route
        given = {name: value for name, value in route.arguments.items() if name != tool.text}
        merged = route.arguments | preset | given
        return replace(route, arguments={k: v for k, v in merged.items() if v != ""})

    def _pointed_at(self, text: str, scene: Scene) -> Route | None:
        """For "the second one" or "medium": the call that was asking, or else the record itself."""
        steps = [scene.asking] if scene.asking else []
        for shown in scene.shown[:IN_VIEW]:
            tool = self._sources.tools.get(shown.tool)
            opener = tool and self._sources.opener(self._sources.kind(tool))
            if opener and all(opener is not step.tool for step in steps):
                steps.append(Step(opener, {}))
        for tool, given in steps:
            said = Said(text, self._aliases)
            filling = Filling(tool, said, scene, self._sources)
            if filling.pointed and not said.unused - {self._sources.kind(tool)}:
                return Route(tool, POINTED, given | filling.arguments, filling.lookup)
        return None


def _clipped(text: str) -> str:
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[: half - 1]} {text[-half:]}"
