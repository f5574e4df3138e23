"""Which tools a model is shown. Their order holds through a conversation, for prompt caches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from agentcore.history import History, OfferedTools
from agentcore.host import Limits
from agentcore.jsontext import size
from agentcore.lead import Lead
from agentcore.models.dialects import MAX_TOOLS
from agentcore.names import FIND_TOOLS, clip
from agentcore.schemas.folding import outline_of
from agentcore.selection.terms import search_terms
from agentcore.selection.toolbox import Toolbox
from agentcore.selection.wishes import wishes_in
from agentcore.tool import Effect, Result, Tool

FOUND = 6

# A toolbox of few tools is offered whole even if it is larger than the limit by half.
_SLACK = 1.5
_ALREADY_BRIEF = 500
_FAR: dict[str, Callable[[int], bool]] = {
    "minLength": lambda bound: bound <= 1,
    "maxLength": lambda bound: bound >= 100,
    "maximum": lambda bound: bound >= 100_000,
}
_DATA = ("const", "default", "enum", "examples")
_briefs: WeakKeyDictionary[Tool, Tool] = WeakKeyDictionary()
_fulls: WeakKeyDictionary[Tool, Tool] = WeakKeyDictionary()
_sizes: WeakKeyDictionary[Tool, int] = WeakKeyDictionary()


async def _answered_by_the_loop(*_: object) -> Result:
    raise TypeError(f"{FIND_TOOLS} changes a conversation, so only the agent can answer it.")


FIND = Tool(
    name=FIND_TOOLS,
    description="Get more tools. Use it before you say that something cannot be done.",
    run=_answered_by_the_loop,
    effect=Effect.READ,
    load_schema=lambda: {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "The task, in English."}},
        "required": ["query"],
    },
)


@dataclass(frozen=True, slots=True)
class Choice:
    reason: str
    is_brief: bool = False
    """Shown with a short description and its nested arguments folded, to save room."""


Choices = dict[str, Choice]
_LATER = Choice("later")


async def choose(
    toolbox: Toolbox, text: str, history: History, limits: Limits, lead: Lead | None = None
) -> Choices:
    """The tools for a new message, in order."""
    if _is_small(toolbox, limits):
        return {tool.name: Choice("all") for tool in toolbox.listed}
    pinned, earlier = _pinned(toolbox), _earlier(toolbox, history)
    open_to = (
        toolbox.only(t.name for t in toolbox if t.name not in lead.unlikely) if lead else toolbox
    )
    ranked = await open_to.arank(text, limits.tools + len(pinned), earlier=_last_words(history))
    room = limits.tool_bytes - _total(toolbox, pinned)
    if lead is None:
        matches = [tool for tool, _ in ranked if not tool.pinned][: limits.tools]
        return _merged(toolbox, pinned | _fitting(matches, room, "match"), history, limits)

    wishes = await wishes_in(open_to, text, ranked, lead)
    if not earlier and wishes.is_clear and lead.read and lead.read[0].pinned and not wishes.needed:
        # The commonest turn, such as the site's search, has its answer already.
        return pinned | _fitting(wishes.near, room - limits.tool_bytes // 2, "match", least=0)
    if not earlier:
        return pinned | _fitting(wishes.at_first(), room, "match")
    # Any change makes the provider read the whole conversation anew. So the offer stays as it is
    # while it has what is needed, and when it must grow it takes a long step.
    if {*pinned, *(tool.name for tool in wishes.needed)} <= earlier.keys():
        return earlier | pinned
    wanted = pinned | _fitting(wishes.needed, room, "match")
    room = int(limits.tool_bytes * limits.tool_growth) - _total(toolbox, earlier | wanted)
    for tool in wishes.later():
        if tool.name not in earlier | wanted and (cost := _size(_shown(tool, _LATER))) <= room:
            wanted[tool.name], room = _LATER, room - cost
    return _merged(toolbox, wanted, history, limits)


async def find(toolbox: Toolbox, query: str, history: History, limits: Limits) -> Choices:
    """The offer after the model has asked `find_tools` for `query`.

    Some tool always ranks first. It is offered, but is `found` only if it speaks of the query.
    """
    ranked = [tool for tool, score in await toolbox.arank(query, FOUND) if score > 0]
    nearest = _fitting(ranked, limits.tool_bytes // 2, "match")
    for name in nearest:
        if _speaks_of(toolbox[name], query):
            nearest[name] = replace(nearest[name], reason="found")
    return _merged(toolbox, _pinned(toolbox) | nearest, history, limits)


def reveal(
    toolbox: Toolbox, tools: Iterable[Tool], history: History, limits: Limits
) -> OfferedTools | None:
    """The offer with these tools in full, for a model whose call went back. None if it is so."""
    last = history.offer
    full = set(last["tools"]) - set(last["brief"])
    wanted = {tool.name: Choice("found") for tool in tools if tool.listed}
    if wanted.keys() <= full:
        return None
    return stored(_merged(toolbox, _pinned(toolbox) | wanted, history, limits))


def stored(choices: Choices) -> OfferedTools:
    return OfferedTools(
        tools=list(choices), brief=[name for name, c in choices.items() if c.is_brief]
    )


def reasons(choices: Choices) -> dict[str, str]:
    return {name: choice.reason for name, choice in choices.items()}


def offered(toolbox: Toolbox, history: History) -> tuple[list[Tool], str]:
    """The tools to send, and a line for the instructions on those that are not sent."""
    choices = _earlier(toolbox, history)
    tools = [_shown(toolbox[name], choice) for name, choice in choices.items()]
    if len(tools) == len(toolbox.listed):
        return tools, ""
    groups = clip(", ".join(toolbox.groups), 600)
    return [*tools, FIND], f"{FIND_TOOLS} has more tools{f', for: {groups}' if groups else ''}."


def _speaks_of(tool: Tool, query: str) -> bool:
    """Whether its own words, or one of its examples, have most of the query's."""
    asked = set(search_terms(query))
    own = set(search_terms(f"{tool.name} {tool.title} {tool.description}"))
    texts = (own | set(search_terms(example)) for example in ("", *tool.examples))
    return any(2 * len(asked & terms) > min(len(asked), 4) for terms in texts)


def _size(tool: Tool) -> int:
    """About how many bytes a tool takes in a request."""
    if tool not in _sizes:
        _sizes[tool] = 72 + size([tool.name, tool.description, tool.parameters])
    return _sizes[tool]


def _shown(tool: Tool, choice: Choice) -> Tool:
    forms = _briefs if choice.is_brief else _fulls
    if tool not in forms:
        schema = _lean(outline_of(tool.schema) if choice.is_brief else tool.parameters)
        description = clip(tool.description, 160) if choice.is_brief else tool.description
        forms[tool] = replace(tool, description=description, load_schema=lambda: schema)
        # It is folded already, and a second folding would cut the notes that the first one left.
        vars(forms[tool])["parameters"] = schema
    return forms[tool]


def _lean(schema: Any) -> Any:
    """Without the bounds that no sensible value comes near. Calls are still held to them."""
    if isinstance(schema, list):
        return [_lean(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: value if key in _DATA else _lean(value)
        for key, value in schema.items()
        if not (isinstance(value, int) and key in _FAR and _FAR[key](value))
    }


def _total(toolbox: Toolbox, choices: Choices) -> int:
    return sum(_size(_shown(toolbox[name], choice)) for name, choice in choices.items())


def _pinned(toolbox: Toolbox) -> Choices:
    return {tool.name: Choice("pinned") for tool in toolbox.listed if tool.pinned}


def _earlier(toolbox: Toolbox, history: History) -> Choices:
    last = history.offer
    return {n: Choice("earlier", n in last["brief"]) for n in last["tools"] if n in toolbox}


def _is_small(toolbox: Toolbox, limits: Limits) -> bool:
    room = limits.tool_bytes * (_SLACK if len(toolbox.listed) <= limits.tools else 1)
    for tool in toolbox.listed:
        if (room := room - _size(tool)) < 0:
            return False
    return len(toolbox.listed) < MAX_TOOLS


def _fitting(tools: list[Tool], room: int, reason: str, least: int = 1) -> Choices:
    """The best tools in full, and the others in brief while there is room, or `least` asks."""
    sizes = {tool: _size(_shown(tool, Choice(reason))) for tool in tools}
    reserve = 0 if sum(sizes.values()) <= room else room // 2
    choices: Choices = {}
    for tool in tools:
        is_full = len(choices) < least or sizes[tool] <= max(room - reserve, _ALREADY_BRIEF)
        choice = Choice(reason, is_brief=not is_full)
        if (needed := _size(_shown(tool, choice))) <= room or len(choices) < least:
            choices[tool.name] = choice
            room -= needed
    return choices


def _merged(toolbox: Toolbox, wanted: Choices, history: History, limits: Limits) -> Choices:
    choices = _earlier(toolbox, history)
    for name, choice in wanted.items():
        choices[name] = Choice(
            choice.reason, choice.is_brief and choices.get(name, choice).is_brief
        )
    used, most = _lately_called(history), limits.tool_bytes * limits.tool_growth
    # From the end, which keeps the longest prefix of the last request.
    for name in sorted((n for n in reversed(choices) if n not in wanted), key=used.__contains__):
        if len(choices) < MAX_TOOLS and _total(toolbox, choices) <= most:
            break
        del choices[name]
    return dict(list(choices.items())[: MAX_TOOLS - 1])


def _lately_called(history: History) -> set[str]:
    replies = (m for m in history.messages[-20:] if m["role"] == "assistant")
    return {call["name"] for reply in replies for call in reply.get("calls", ())}


def _last_words(history: History) -> str:
    """The end of the model's last reply, which is what a "yes, please" is about."""
    last = history.messages[-1] if history.messages else None
    return last["text"][-200:] if last and last["role"] == "assistant" else ""
