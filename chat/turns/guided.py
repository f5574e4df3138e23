"""Guided mode: with no model, the router picks the tool, and the person does the rest."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from agentcore import Arguments, Effect, InvalidCall, Route, Router, Scene, Step, Talk, Tool
from chat.core import persona, runtime
from chat.core.errors import Refusal
from chat.display import cards, starters
from chat.handoff.phrases import BARE
from chat.models import Approval, Trace
from chat.turns import buttons, frames, routing, searches
from chat.turns.searches import Read, is_search
from chat.turns.turn import Turn

SUGGESTIONS = 3
WORTH_SUGGESTING = 0.08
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
    words = _("To go ahead, press “%s” above. Typing can’t approve it.") % label
    await turn.note(words, code="press")
    return True


@dataclass
class _Guide:
    turn: Turn
    router: Router
    text: str
    scene: Scene
    likely: list[Tool]

    async def answer(self, route: Route) -> None:
        if route.talk and route.is_sure:
            await self._talk(route.talk)
            return
        if found := await searches.better_than(route, self.turn, self.text):
            # What was found may be a name in a request: "reviews of the kettle".
            self.scene = self.scene.showing(found.unseen)
            named = await asyncio.to_thread(self.router.route, self.text, self.scene)
            if not (named.is_sure and named.tool is not route.tool and searches.is_task(named)):
                await found.show(self.turn)
                await self._suggest(each for each in self.likely if each is not found.step.tool)
                return
            route = named
        if searches.is_task(route):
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

    async def _use(self, route: Route) -> None:
        assert route.tool
        try:
            tool = self.turn.tool(route.tool.name)
        except Refusal as refusal:
            await self.turn.show(refusal.as_frame())
            return
        if tool.name == HANDOFF and self.router.mentions(" ".join(BARE), self.text):
            await buttons.call(self.turn, tool, {})
            return
        route, read = await self._look_up(route)
        # A form can choose among a list's rows, and not among the parts of one record.
        was_sought = tool.effect is Effect.REVERSIBLE and read and read.step.arguments
        has_no_form = tool.effect is Effect.READ or was_sought or (read and read.is_one_record)
        if route.missing and route.lookup and read and has_no_form:
            await self._ask_which(route, read)
            return
        if tool.effect is Effect.REVERSIBLE and len(route.unread) > 1:
            # Nobody would be asked, so a sentence that is only half understood must not write.
            if read and read.step.arguments:
                await read.show(self.turn)
                await self._suggest([tool])
            else:
                await self._open_form(tool, route.arguments)
            return
        try:
            step = Step(tool, tool.check(route.arguments))
        except InvalidCall:
            await self._open_form(tool, route.arguments)
            return
        if tool.effect is Effect.READ:
            await (await Read.make(self.turn, step)).show(self.turn)
        else:
            await self._write(step, is_assumed=route.is_assumed)

    async def _write(self, step: Step, *, is_assumed: bool) -> None:
        """Make or propose it if there is nothing more to ask, and otherwise open its form."""
        tool, given = step
        is_ready = bool(given) and tool.effect is Effect.REVERSIBLE
        if given and (preview := await self.turn.preview(tool, given)):
            if is_assumed and not preview.ok:
                given = self.router.fill(tool, self.text).arguments
            else:
                is_ready = preview.status != 400 and bool(tool.schema.get("required"))
        elif tool.effect is Effect.CONFIRM:
            fields, required = tool.schema.get("properties", {}), tool.schema.get("required", ())
            is_ready = fields.keys() <= given.keys() or bool(given.keys() - set(required))
        await (buttons.call(self.turn, tool, given) if is_ready else self._open_form(tool, given))

    async def _open_form(self, tool: Tool, given: Arguments) -> None:
        await buttons.open_form(self.turn, tool, given, words=self.router.names(tool, self.text))

    async def _look_up(self, route: Route) -> tuple[Route, Read | None]:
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
            read = await Read.make(self.turn, step)
            if not read.result.ok:
                break
            self.scene = self.scene.showing(read.unseen)
            filled = self.router.fill(tool, self.text, self.scene)
            route = replace(filled, arguments=route.arguments | filled.arguments)
        return route, read

    async def _ask_which(self, route: Route, read: Read) -> None:
        assert route.tool
        if read.result.ok and read.rows != []:
            arguments = route.tool.hide_secrets(route.arguments)
            asking = {"code": "which", "tool": route.tool.name, "arguments": arguments}
            message = _("Which one do you mean? Tap it, or tell me.")
            await self.turn.show({"type": "notice", **asking, "message": message})
        await read.show(self.turn)

    async def _give_up(self) -> None:
        turn = self.turn
        others = [tool for tool in self.likely if not is_search(tool) and tool.name != HANDOFF]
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
        if route.confidence < searches.BEYOND_DOUBT or (
            route.lookup and is_search(route.lookup.tool)
        ):
            others += [tool for tool in self.turn.tools.listed if tool.pinned and is_search(tool)]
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
