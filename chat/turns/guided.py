"""Guided mode: with no model, the search index picks the tool, and the person does the rest."""

import asyncio
from collections.abc import Mapping

from django.utils.translation import gettext as _

from agentcore import Arguments, Effect, InvalidCall, Tool, Toolbox, search_terms
from chat.core import runtime
from chat.core.errors import Refusal
from chat.display import cards, shapes
from chat.models import Trace
from chat.turns import buttons, choices
from chat.turns.turn import Turn

SUGGESTIONS = 3
CLOSE_ENOUGH = 0.6
"""The share of the best score below which a tool is not worth suggesting."""


async def answer(turn: Turn, text: str, on_page: Mapping[str, str]) -> None:
    scored = await asyncio.to_thread(_reachable(turn).rank, text, SUGGESTIONS * 3)
    ranked = [tool for tool, score in scored if score >= CLOSE_ENOUGH]
    search = _site_search(turn, text)
    best = ranked[0] if ranked else search
    reasons = {tool.name: "match" for tool in ranked} | ({search.name: "search"} if search else {})
    turn.trace.add("offer", "guided", tools=reasons)
    turn.trace.turn.facts["kind"] = Trace.Kind.GUIDED.value
    if best is None:
        await turn.note(_("Nothing here matches that. Please try other words."), code="unanswered")
        return
    others = [tool for tool in ranked if tool is not search]
    if search and search is not best and await _searched(turn, search, best, text):
        others = [tool for tool in others if _shared_words(tool, text)[1]]
    else:
        await _use(turn, best, text, on_page)
        others = [tool for tool in others if tool is not best]
        if search and search is not best:
            others.insert(SUGGESTIONS - 1, search)
    offers = [(tool, _words_for(tool, text)) for tool in others if tool.name in turn.tools]
    if offers:
        html = await runtime.records.run(cards.suggestions, offers[:SUGGESTIONS])
        await turn.show({"type": "suggestions", "html": html})


def _reachable(turn: Turn) -> Toolbox:
    """A guest's words are matched to what they could do once signed in, so they can be told so."""
    if turn.session.visitor.user:
        return turn.tools
    return runtime.site().toolbox.only(tool.name for tool in runtime.tools_of_kind(for_staff=False))


def _site_search(turn: Turn, text: str) -> Tool | None:
    """The pinned read that takes the user's own words, if the site has one."""
    searches = (tool for tool in turn.tools.listed if tool.pinned and tool.text)
    return next((tool for tool in searches if _as_read(tool, text) is not None), None)


async def _searched(turn: Turn, search: Tool, best: Tool, text: str) -> bool:
    """Show the site's search instead of the best tool, if the words are about data, not a task.

    The index knows what tools are called, and nothing of what the site holds, so it matches a
    word like "mugs" to some tool or other. Only the search can tell that the site has mugs.
    """
    named, described = _shared_words(best, text)
    # One word in common proves little unless it is the tool's name: its examples mention data too.
    if (named or len(described) > 1) and 2 * len(described) >= len(_words(text)):
        return False
    arguments = search.check(_words_for(search, text))
    result = await turn.run(search, arguments)
    if not result.ok or (described and not shapes.rows(result.data)):
        return False
    await turn.announce(search, arguments)
    await turn.history.record(search, arguments, result)
    await turn.show_result(search, arguments, result)
    return True


def _words(text: str) -> set[str]:
    return {term for term in search_terms(text) if not term.isdigit()}


def _shared_words(tool: Tool, text: str) -> tuple[set[str], set[str]]:
    """The words of `text` that are in the tool's name, and those anywhere in what it says."""
    asked = _words(text)
    named = asked & _words(f"{tool.name} {tool.title} {tool.title.lower().replace(' ', '')}")
    return named, named | (asked & _words(" ".join([tool.description, *tool.examples])))


async def _use(turn: Turn, best: Tool, text: str, on_page: Mapping[str, str]) -> None:
    try:
        tool = turn.tool(best.name)
    except Refusal as refusal:
        await turn.show(refusal.as_frame())
        return
    shown = _from_page(turn, tool, on_page)
    # A word that the tool does not know may name some other thing than the page's.
    means_the_page = _shared_words(tool, text)[1] == _words(text)
    if (arguments := _as_read(tool, text, shown if means_the_page else None)) is not None:
        await buttons.call(turn, tool, arguments)
    elif rows := _list_to_start_from(turn, tool):
        await turn.note(_("%s: first open the one that you mean.") % tool.title)
        await buttons.call(turn, rows, {})
    else:
        await buttons.open_form(turn, tool, shown | _words_for(tool, text))


def _from_page(turn: Turn, tool: Tool, on_page: Mapping[str, str]) -> Arguments:
    """The ids that the tool needs and the page can supply."""
    return {
        name: on_page[source.name]
        for name, source in choices.sources(turn, tool).items()
        if source.name in on_page and name in tool.schema.get("required", ())
    }


def _list_to_start_from(turn: Turn, tool: Tool) -> Tool | None:
    """A form cannot offer the parts of a thing that is not chosen yet. That thing's card can."""
    schema = tool.inputs
    required = schema.get("required", ())
    if not any(shapes.kind(shapes.field(schema, name)) == "array" for name in required):
        return None
    lists = choices.sources(turn, tool)
    return next((lists[name] for name in required if name in lists and lists[name].card), None)


def _as_read(tool: Tool, text: str, known: Arguments | None = None) -> Arguments | None:
    """The arguments, if the tool only reads and needs nothing more than these words."""
    given = (known or {}) | _words_for(tool, text)
    try:
        return tool.check(given) if tool.effect is Effect.READ else None
    except InvalidCall:
        return None


def _words_for(tool: Tool, text: str) -> Arguments:
    return {tool.text: text} if tool.text else {}
