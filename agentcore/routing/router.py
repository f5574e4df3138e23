"""Which tool a message asks for, how sure that is, and with which arguments."""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from agentcore.routing import examples, records, wording
from agentcore.routing.examples import Intent
from agentcore.routing.filling import IN_VIEW, Filling
from agentcore.routing.route import LIKELY, SURE, Route, Scene, Step, Talk
from agentcore.routing.sources import Sources
from agentcore.routing.wording import Aliases, Said
from agentcore.tool import Effect, Tool

if TYPE_CHECKING:
    from agentcore.routing.classifier import Classifier

MAX_TEXT = 500
"""Of a longer message, the start and the end are read."""
RANKED = 5
ABOUT = 0.4
"""The cosine from which a row that a search found is about the message."""
IN_SIGHT = 0.0005
"""A second reading may choose only a tool that had this chance in the first."""
POINTED = 0.95
"""The confidence in words that do nothing but single out a record on screen."""


class Router:
    """Learns from the tools' `examples` on first use, or on `warm()`. It calls nothing.

    With `embeddings=False`, or without the embedding model, it goes by spelling alone.
    What matches one of `secrets` is never read as words: only an argument for a code gets it.
    """

    def __init__(
        self,
        tools: Iterable[Tool],
        *,
        embeddings: bool = True,
        secrets: Iterable[re.Pattern[str]] = (),
    ) -> None:
        self._secrets = list(secrets)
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
        scene = scene or Scene()
        route = self._classified(self._words(text), text, scene)
        if about_secret := self._for_secret(route, text, scene):
            return about_secret
        if pointed := self._pointed_at(text, scene):
            others = [(t, p * (1 - POINTED)) for t, p in route.ranked if t is not pointed.tool]
            return replace(pointed, ranked=[*pointed.ranked, *others][:RANKED])
        return self._without_names(route, text, scene) or route

    def fill(self, tool: Tool, text: str, scene: Scene | None = None) -> Route:
        """The route to a tool that is chosen already. Call it again once its `lookup` is shown."""
        said = self._said(tool, text)
        filling = Filling(tool, said, scene or Scene(), self._sources)
        unread = [] if tool.text else list(said.names.values())
        return Route(tool, 1, filling.arguments, filling.lookup, filling.is_assumed, unread)

    def opening(self, listing: str, row: object) -> Step | None:
        """The read that shows one row of the list tool so named, given the row's id."""
        tool = self._sources.tools.get(listing)
        detail = tool and self._sources.detail(tool)
        required: list[str] = detail.schema.get("required", []) if detail else []
        return Step(detail, {required[0]: row}) if detail and len(required) == 1 else None

    def names(self, tool: Tool, text: str) -> str:
        """The words that do not ask for the tool, and so may name what it is to be used on."""
        return " ".join(self._said(tool, text).names.values())

    def mentions(self, row: object, words: str, *, by_name: bool = False) -> bool:
        """Whether a row of a result has all these words or, `by_name`, is called by them."""
        asked = Said(self._words(words), self._aliases).unused
        return bool(asked) and asked <= records.stems_of(row, self._aliases, only_name=by_name)

    def is_about(self, text: str, rows: Sequence[object], search: Tool | None = None) -> bool:
        """Whether the first rows that a search found bear on the text, or only came nearest.

        If the text was routed to that `search`, its nearest example may say the same more plainly.
        """
        text, classifier = self._words(text), self._fitted()
        said = self._said(None, text)
        asked, names = said.unused, said.names.keys()
        wordings = [text, *([classifier.nearest(text, search.examples)] if search else [])]
        topics = names & self._task_words[search.name] if search else set()
        for row in rows[:2]:
            has = records.stems_of(row, self._aliases)
            called = records.stems_of(row, self._aliases, only_name=True)
            if names and 2 * len(names & called) > len(names):
                return True
            share = len(asked & has) / (len(asked) or 1)
            likeness = classifier.likeness(wordings, records.text_of(row)[:MAX_TEXT])
            # "Cancel the newsletter" is near a paragraph on cancelling that has no newsletter.
            needed = ABOUT + 0.1 * (bool(topics) and not topics <= has)
            if share >= 0.5 if likeness is None else likeness + share / 10 >= needed:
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

    def _said(self, tool: Tool | None, text: str) -> Said:
        known = self._task_words.get(tool.name if tool else "", ())
        return Said(self._words(text), self._aliases, known, self._secret(text))

    def _words(self, text: str) -> str:
        for pattern in self._secrets:
            text = pattern.sub(" ", text).strip()
        return _clipped(text)

    def _secret(self, text: str) -> str | None:
        return next((found[0] for each in self._secrets if (found := each.search(text))), None)

    def _for_secret(self, route: Route, text: str, scene: Scene) -> Route | None:
        """A secret with no clear wish is for the form that is open, or a read that asks for one."""
        if not (secret := self._secret(text)):
            return None
        is_bare = not self._said(None, text).unused
        is_vague = route.tool is None or (
            route.tool.effect is Effect.READ
            and bool(route.tool.text or route.missing or route.is_assumed)
        )
        if route.is_sure and not (is_vague or is_bare):
            return None
        tools = [scene.asking.tool] if scene.asking and is_bare else []
        tools += [t for t in self._sources.tools.values() if t.effect is Effect.READ and t.secret]
        for tool in tools:
            filled = self.fill(tool, text, scene)
            if any(value in (secret, [secret]) for value in filled.arguments.values()):
                return replace(filled, confidence=POINTED, ranked=[(tool, POINTED)])
        return None

    def _classified(self, request: str, text: str, scene: Scene) -> Route:
        """The tool is chosen by `request`, and its arguments are taken from `text`."""
        chances = dict(zip(self._intents, self._fitted().probabilities(request), strict=True))
        by_tool: dict[Tool, float] = defaultdict(float)
        for intent, chance in chances.items():
            if intent.tool:
                by_tool[intent.tool] += chance
        ranked = sorted(by_tool.items(), key=lambda each: -each[1])[:RANKED]
        pooled = self._pooled(by_tool)
        tool = max(pooled, key=pooled.__getitem__, default=None)
        other = max((each for each in chances if not each.tool), key=chances.__getitem__)
        if tool is None or pooled[tool] < max(chances[other], LIKELY):
            talk = other.talk if chances[other] >= LIKELY else None
            return Route(confidence=chances[other] if talk else 0, talk=talk, ranked=ranked)
        if tool.effect is not Effect.READ and wording.forbids(self._words(text), tool.title):
            return Route(confidence=pooled[tool], talk=Talk.NO)
        intent = max((each for each in chances if each.tool is tool), key=chances.__getitem__)
        route = self._preset(self.fill(tool, text, scene), intent, text, scene)
        detail = None if tool.text else self._sources.detail(tool)
        if detail and self._said(tool, text).take_number_after({self._sources.kind(tool)}):
            route = self.fill(detail, text, scene)
        elif listing := self._sources.listing(tool):
            says_more = len(route.unread) > 1 and not self._said(tool, text).has_pronoun
            if (route.missing and by_tool[tool] < SURE) or (says_more and listing.text):
                route = self.fill(listing, text, scene)
        return replace(route, confidence=pooled[tool], ranked=ranked)

    def _pooled(self, by_tool: dict[Tool, float]) -> dict[Tool, float]:
        """A list and the read of one of its rows are one wish, so their chances are added up."""
        pooled = dict(by_tool)
        for listing, chance in by_tool.items():
            if detail := self._sources.detail(listing):
                likelier = detail if by_tool[detail] > chance else listing
                pooled[likelier] = chance + by_tool[detail]
        return pooled

    def _without_names(self, route: Route, text: str, scene: Scene) -> Route | None:
        """A name drowns the words around it: "remove the kettle" reads as a search for kettles.

        So if the text names a record in the scene, it is read again with "this" in that place.
        """
        if route.is_sure and route.tool and not (route.tool.text and route.tool.pinned):
            return None
        names = self._said(None, text).names.keys() & {
            stem for shown in scene.shown[:IN_VIEW] for stem in records.names(shown, self._aliases)
        }
        if not names:
            return None
        other = self._classified(wording.with_pronoun_for(names, self._words(text)), text, scene)
        tool = other.tool
        was_in_sight = dict(route.ranked).get(tool, 0) >= IN_SIGHT if tool else False
        is_about_a_record = tool and self._sources.of(tool) and not self._sources.listing(tool)
        return other if other.confidence > 0.9 and was_in_sight and is_about_a_record else None

    def _preset(self, route: Route, intent: Intent, text: str, scene: Scene) -> Route:
        """A preset replaces the words to search for only if they name nothing."""
        tool, preset = route.tool, intent.arguments
        assert tool
        if tool.text in preset and self._said(tool, text).names:
            return replace(route, lookup=Step(tool, {k: v for k, v in preset.items() if v != ""}))
        # In "what needs packing today", the day is when to pack, and no filter.
        now = ("today", scene.today.isoformat()) if preset else ()
        given = {name: value for name, value in route.arguments.items() if value not in now}
        merged = given | preset | {name: given[name] for name in given.keys() - {tool.text}}
        return replace(route, arguments={k: v for k, v in merged.items() if v != ""})

    def _pointed_at(self, text: str, scene: Scene) -> Route | None:
        """For "the second one" or "medium": the call that was asking, or else the record itself."""
        scene = replace(scene, shown=[shown for shown in scene.shown if shown.is_visible])
        steps = [scene.asking] if scene.asking else []
        for shown in scene.shown[:IN_VIEW]:
            tool = self._sources.tools.get(shown.tool)
            opener = tool and self._sources.opener(self._sources.kind(tool))
            if opener and all(opener is not step.tool for step in steps):
                steps.append(Step(opener, {}))
        for tool, given in steps:
            said = self._said(None, text)
            filling = Filling(tool, said, scene, self._sources)
            if filling.pointed and not said.unused - {self._sources.kind(tool)}:
                arguments = given | filling.arguments
                return Route(tool, POINTED, arguments, filling.lookup, ranked=[(tool, POINTED)])
        return None


def _clipped(text: str) -> str:
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[: half - 1]} {text[-half:]}"
