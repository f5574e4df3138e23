"""Guided mode: with no model, the router picks the tool, and the person does the rest."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from agentcore import Effect, InvalidCall, Result, Route, Router, Scene, Shown, Step, Talk, Tool
from chat.core import persona, runtime
from chat.core.errors import Refusal
from chat.display import cards, shapes, starters
from chat.models import Approval, Trace
from chat.turns import buttons, frames, routing
from chat.turns.turn import Turn

SUGGESTIONS = 3
WORTH_SUGGESTING = 0.08
BEYOND_DOUBT = 0.9
"""Below this confidence, the words may be the name of something that the site's search knows."""
LOOKUPS = 2
"""A product from its name, and then a variant from the product."""
HANDOFF = "handoff_create"


async def answer(turn: Turn, message: frames.Message) -> None:
    scene = await routing.scene(turn, message.rows)
    route = await routing.route(turn, message, scene)
    likely = [tool for tool, chance in route.ranked if chance >= WORTH_SUGGESTING]
    turn.trace.add("offer", "guided", tools={tool.name: "match" for tool in likely})
    turn.trace.turn.facts["kind"] = Trace.Kind.GUIDED.value
    await _Guide(turn, routing.router(turn), message.text, scene, likely).answer(route)


async def points_to_the_button(turn: Turn, message: frames.Message) -> bool:
    """Answer a "yes" to an approval that no model proposed, which then goes on waiting."""
    waiting = [each for each in turn.unsettled if each.state == Approval.State.WAITING]
    if not waiting or not message.text or any(approval.call_id for approval in waiting):
        return False
    route, last = await routing.route(turn, message), waiting[-1]
    tool = turn.tools.get(last.tool)
    # "Place the order", at the checkout's approval, is a yes too.
    repeats = route.tool is tool and route.arguments.items() <= last.arguments.items()
    if not tool or not (route.talk is Talk.YES or (repeats and route.is_sure)):
        return False
    await turn.history.say(message.words)
    turn.trace.turn.facts["kind"] = Trace.Kind.GUIDED.value
    label = tool.hints.get("approve") or _("Approve")
    await turn.note(
        _("To go ahead, press “%s” above. Typing can’t approve it.") % label, code="press"
    )
    return True


@dataclass(frozen=True)
class _Read:
    """A read that has been made, and not shown yet."""

    step: Step
    result: Result

    @property
    def rows(self) -> list[object] | None:
        return shapes.rows(self.result.data) if self.result.ok else None


@dataclass
class _Guide:
    turn: Turn
    router: Router
    text: str
    scene: Scene
    likely: list[Tool]

    async def answer(self, route: Route) -> None:
        tool = route.tool
        if route.talk and route.is_sure:
            await self._talk(route.talk)
        elif found := await self._search(route):
            await self._show(found)
            await self._suggest(each for each in self.likely if each is not found.step.tool)
        elif tool and not _is_search(tool) and (route.is_sure or tool.effect is Effect.READ):
            await self._use(route)
            await self._suggest(self._others(route))
        else:
            await self._give_up()

    async def _talk(self, talk: Talk) -> None:
        turn = self.turn
        if talk is Talk.THANKS:
            await turn.note(_("You’re welcome! I’m here if you need anything else."), code="thanks")
            return
        if talk is Talk.GREETING:
            greeting = (await runtime.records.run(persona.current)).greeting
            is_for_staff = turn.session.conversation.for_staff
            words = greeting if greeting and not is_for_staff else _("Hello! How can I help?")
        elif talk is Talk.HELP:
            words = _("Tell me in a few words what you’re after, or start with one of these.")
        elif talk is Talk.NO and turn.unsettled:
            words = _("All right, I’ve left it. What would you like to do instead?")
        else:
            words = _("All right. What would you like to do?")
        await turn.note(words, code=talk.value)
        if html := starters.as_suggestions(for_staff=turn.session.conversation.for_staff):
            await turn.show({"type": "suggestions", "html": html})

    async def _search(self, route: Route) -> _Read | None:
        """What one of the site's searches finds, if that is the better answer.

        The router knows how tasks are asked for, and nothing of what the site holds. Only a search
        can tell that it has mugs, or a paragraph on gift wrap.
        """
        tool, searches = route.tool, [each for each in self.turn.tools.listed if _is_search(each)]
        searches.sort(key=lambda each: (each is not tool, not each.pinned))
        if tool and not _is_search(tool) and (route.is_sure or tool.effect is Effect.READ):
            return await self._search_instead(route, searches)
        first = None
        for search in searches:
            step = route if search is tool else self.router.fill(search, self.text)
            read = await self._read(Step(search, step.arguments))
            if search is tool and search.pinned:
                if route.is_sure and read.rows:
                    return read
                first = read
            if read.rows and await asyncio.to_thread(self.router.is_about, self.text, read.rows):
                return read
        return first

    async def _search_instead(self, route: Route, searches: list[Tool]) -> _Read | None:
        assert route.tool
        for search in searches:
            knows_more = search.name == route.tool.hints.get("see_also")
            if knows_more or (search.pinned and route.confidence < BEYOND_DOUBT):
                named = self.router.names(route.tool, self.text) if knows_more else self.text
                if not named or (knows_more and route.arguments):
                    continue
                read = await self._read(Step(search, self.router.fill(search, self.text).arguments))
                if read.rows and self.router.mentions(read.rows[0], named, by_name=not knows_more):
                    return read
        return None

    async def _use(self, route: Route) -> None:
        assert route.tool
        try:
            tool = self.turn.tool(route.tool.name)
        except Refusal as refusal:
            await self.turn.show(refusal.as_frame())
            return
        route, read = await self._look_up(route)
        waits = tool.effect is Effect.CONFIRM
        if route.missing and read and route.lookup and not (waits and "id" not in read.result.data):
            await self._ask_which(route, read)
            return
        try:
            step = Step(tool, tool.check(route.arguments))
        except InvalidCall:
            await buttons.open_form(self.turn, tool, route.arguments)
            return
        if tool.effect is Effect.READ:
            await self._show(await self._read(step))
        elif await self._is_whole(step):
            await buttons.call(self.turn, *step)
        else:
            await buttons.open_form(self.turn, *step)

    async def _look_up(self, route: Route) -> tuple[Route, _Read | None]:
        """Make the reads that turn names into ids. Gives the last of them too."""
        tool, read = route.tool, None
        assert tool
        for _round in range(LOOKUPS):
            step = route.lookup
            if not step or step.tool.name not in self.turn.tools or (read and read.step == step):
                break
            # A form has its own list to choose from.
            if tool.effect is Effect.CONFIRM and not step.arguments:
                break
            read = await self._read(step)
            if not read.result.ok:
                break
            unseen = Shown(step.tool.name, read.step.arguments, read.result.data, is_visible=False)
            self.scene = self.scene.showing(unseen)
            filled = self.router.fill(tool, self.text, self.scene)
            route = replace(filled, arguments=route.arguments | filled.arguments)
        return route, read

    async def _is_whole(self, step: Step) -> bool:
        """Whether a write can do without its form, because there is nothing more to ask."""
        tool, arguments = step
        fields = tool.schema.get("properties", {})
        if tool.effect is Effect.REVERSIBLE or not fields.keys() - arguments.keys():
            return bool(arguments) or tool.effect is Effect.CONFIRM
        if not arguments or (tool.hints.get("form") and not tool.schema.get("required")):
            return False
        if preview := await self.turn.preview(tool, arguments):
            return preview.status != 400
        return bool(arguments.keys() - set(tool.schema.get("required", ())))

    async def _ask_which(self, route: Route, read: _Read) -> None:
        assert route.tool
        if read.result.ok and read.rows != []:
            arguments = route.tool.hide_secrets(route.arguments)
            asking = {"code": "which", "tool": route.tool.name, "arguments": arguments}
            message = _("Which one would you like? Tap it, or tell me.")
            await self.turn.show({"type": "notice", **asking, "message": message})
        await self._show(read)

    async def _read(self, step: Step) -> _Read:
        """A filter that was taken from the words is dropped if the API refuses it."""
        read = _Read(step, await self.turn.run(*step))
        kept = {*step.tool.schema.get("required", ()), step.tool.text}
        if read.result.status == 400 and not step.arguments.keys() <= kept:
            fewer = {name: value for name, value in step.arguments.items() if name in kept}
            return await self._read(Step(step.tool, fewer))
        return read

    async def _show(self, read: _Read) -> None:
        await self.turn.announce(*read.step)
        await self.turn.history.record(*read.step, read.result)
        await self.turn.show_result(*read.step, read.result)

    async def _give_up(self) -> None:
        turn = self.turn
        others = [tool for tool in self.likely if not _is_search(tool) and tool.name != HANDOFF]
        if any(tool.name in turn.tools for tool in others):
            message = _("I’m not sure what you mean. Is it one of these?")
        elif HANDOFF in turn.tools:
            message = _("Sorry, I can’t help with that. Our staff may be able to.")
        else:
            message = _("Sorry, I can’t help with that. Please try other words.")
        await turn.note(message, code="unanswered")
        staff = [turn.tools[HANDOFF]] if HANDOFF in turn.tools else []
        await self._suggest([*others[: SUGGESTIONS - 1], *staff], instead=False)

    def _others(self, route: Route) -> list[Tool]:
        shown = {frame.get("tool") for frame in self.turn.shown}
        others = [tool for tool in self.likely if tool is not route.tool]
        if route.confidence < BEYOND_DOUBT:
            others += [tool for tool in self.turn.tools.listed if tool.pinned and _is_search(tool)]
        return [tool for tool in dict.fromkeys(others) if tool.name not in shown]

    async def _suggest(self, tools: Iterable[Tool], *, instead: bool = True) -> None:
        routes = (self.router.fill(tool, self.text, self.scene) for tool in tools)
        offers = [
            (each.tool, each.arguments)
            for each in routes
            # A read that lacks its record is no answer to offer.
            if each.tool and each.tool.name in self.turn.tools
            if not (each.missing and each.tool.effect is not Effect.CONFIRM)
        ]
        if offers:
            html = await runtime.records.run(cards.suggestions, offers[:SUGGESTIONS], instead)
            await self.turn.show({"type": "suggestions", "html": html})


def _is_search(tool: Tool) -> bool:
    """A read that needs nothing but the person's own words."""
    needs = set(tool.schema.get("required", ()))
    return tool.effect is Effect.READ and bool(tool.text) and needs <= {tool.text}
