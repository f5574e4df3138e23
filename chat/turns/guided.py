"""Guided mode: with no model, the search index picks the tool, and the person does the rest."""

from django.utils.translation import gettext as _

from agentcore.errors import InvalidCall
from agentcore.tool import Arguments, Effect, Tool
from chat import runtime
from chat.display import cards
from chat.errors import Refusal
from chat.seat import refusing
from chat.turns import buttons
from chat.turns.turn import Turn

SUGGESTIONS = 3


async def answer(turn: Turn, text: str) -> None:
    everything = runtime.site().toolbox
    # A guest's words are matched to what they could do once signed in, so that they are told so.
    reachable = turn.tools
    if turn.seat.visitor.user is None:
        reachable = everything.only(t.name for t in everything if not runtime.is_for_staff(t))
    previews = {tool.preview for tool in reachable}
    found = await reachable.asearch(text, SUGGESTIONS * 4)
    ranked = [tool for tool in found if tool.name not in previews]
    if not ranked:
        await turn.note(_("Nothing here matches that. Please try other words."))
        return
    best, *others = ranked
    try:
        await _use(turn, turn.tool(best.name), text)
    except Refusal as refusal:
        await turn.seat.show(refusing(refusal))
    offers = [(tool, _words_for(tool, text)) for tool in others if tool.name in turn.tools]
    if offers:
        html = await runtime.records.run(cards.suggestions, offers[:SUGGESTIONS])
        await turn.seat.show({"type": "suggestions", "html": html})


async def _use(turn: Turn, tool: Tool, text: str) -> None:
    words = _words_for(tool, text)
    try:
        arguments = tool.check(words) if tool.effect is Effect.READ else None
    except InvalidCall:
        arguments = None
    if arguments is None:
        await buttons.open_form(turn, tool, words)
    else:
        await buttons.call(turn, tool, arguments)


def _words_for(tool: Tool, text: str) -> Arguments:
    return {tool.text: text} if tool.text else {}
