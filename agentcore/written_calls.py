"""Calls that a model writes among its words, as small models do. They are never shown."""

import ast
import re
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import aclosing, suppress
from typing import Any

from agentcore.events import Replied, Retrying, Text
from agentcore.history import AssistantMessage, Call
from agentcore.jsontext import dumps
from agentcore.repair import parse

# What the chat templates of open models put before a call.
_TAGS = (
    *("<tool", "<function", "<invoke", "<|python_tag|>", "<|tool_call"),
    *("[TOOL_CALLS]", "[TOOL_REQUEST]"),
)
_MAYBE = ("{", "[{", "```")
_BRACKETS = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\]|\\.)*+'|[(){}]""", re.DOTALL)
_PARAMETER = re.compile(r'<parameter(?:=| name=")([\w.-]+)"?>\s*(.*?)\s*</parameter>', re.DOTALL)
_ARGUMENTS = ("arguments", "parameters", "args", "input")
_MOST = 50
_LONGEST_OPENING = 80

Stream = AsyncGenerator[Text | Retrying | Replied]


async def screened(stream: Stream, names: Collection[str]) -> Stream:
    """A reply's events, with any call of one of `names` moved from its words to its calls."""
    screen = _Screen(names)
    async with aclosing(stream):
        async for event in stream:
            if isinstance(event, Text):
                if words := screen.add(event.delta):
                    yield Text(words)
                continue
            if isinstance(event, Retrying):
                screen = _Screen(names)
            elif words := screen.finish(event.message):
                yield Text(words)
            yield event


class _Screen:
    """Lets a reply's words through until a call may be starting, and holds the rest back."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = names
        self.shown: list[str] = []
        self._held: list[str] = []
        self._is_shut = False
        self._openings = (*_TAGS, *_MAYBE, *(f"{b}{n}(" for n in names for b in ("", "[", "`")))

    def add(self, delta: str) -> str:
        """What may be shown now."""
        self._held.append(delta)
        if self._is_shut:
            return ""
        text = "".join(self._held)
        end = len(text)
        for start in re.finditer(r"[<\[{`]|(?<![\w-])[A-Za-z_]", text):
            rest = text[start.start() : start.start() + _LONGEST_OPENING]
            self._is_shut = rest.startswith(self._openings)
            if self._is_shut or (
                not rest[-1].isspace() and any(each.startswith(rest) for each in self._openings)
            ):
                end = start.start()
                break
        self._held = [text[end:]]
        self.shown.append(text[:end])
        return text[:end]

    def finish(self, message: AssistantMessage) -> str:
        """Move any calls from the reply's text to its calls. Gives what is left to show."""
        held = "".join(self._held)
        found = list(self._calls(held)) if self._is_shut else []
        tag = min((held.find(each) for each in _TAGS if each in held), default=None)
        if not found and tag is None:
            return held
        start = min(found[0][0] if found else len(held), len(held) if tag is None else tag)
        # What follows a call was written without its result, so it goes too.
        words = re.sub(r"(```\w*|[\[`])[\s\[]*$", "", held[:start])
        message["text"] = ("".join(self.shown) + words).rstrip()
        unread = Call(id="", name="unreadable_call", arguments="{}", written=True)
        message.setdefault("calls", [call for _, call in found] or [unread])
        return words if words.strip() else ""

    def _calls(self, text: str) -> Iterator[tuple[int, Call]]:
        names = "|".join(map(re.escape, self.names))
        opening = re.compile(
            rf'<(?:function=|invoke name=")(?P<tagged>[\w-]+)"?>|\{{'
            rf"|(?<![\w-])(?P<named>{names})(?:\[ARGS\])?(?=[({{])"
        )
        position = 0
        for _ in range(_MOST):
            if not (match := opening.search(text, position)):
                return
            if name := match["tagged"]:
                written = re.split("</function>|</invoke>", text[match.end() :])[0]
                position = match.end() + len(written)
                fields = dict(_PARAMETER.findall(written))
                call: tuple[str, str] | None = name, dumps(fields) if fields else written
            else:
                start = match.end() if match["named"] else match.start()
                position = _end_of_brackets(text, start)
                written = text[start:position]
                call = _named(match["named"], written) if match["named"] else self._json(written)
            if call:
                yield match.start(), Call(id="", name=call[0], arguments=call[1], written=True)

    def _json(self, written: str) -> tuple[str, str] | None:
        try:
            value = parse(written)
        except ValueError:
            # Broken JSON that names a tool goes back to the model as that tool's arguments.
            named = re.search(r"""name["']?\s*:\s*["']([\w-]+)""", written)
            return (named[1], written) if named and named[1] in self.names else None
        if isinstance(value.get("tool_calls"), list) and value["tool_calls"]:
            value = value["tool_calls"][0]
        if isinstance(value, dict) and isinstance(value.get("function"), dict):
            value = value["function"]
        if not isinstance(value, dict):
            return None
        name = next((value[key] for key in ("name", "tool", "function") if key in value), None)
        arguments = next((value[key] for key in _ARGUMENTS if key in value), None)
        if isinstance(name, str) and (name in self.names or "arguments" in value):
            return name, arguments if isinstance(arguments, str) else dumps(arguments or {})
        return None


def _named(name: str, written: str) -> tuple[str, str] | None:
    """`name{"a": 1}`, `name({"a": 1})` or `name(a=1)`. Prose, such as "order(s)", is none."""
    inner = written.removeprefix("(").removesuffix(")").strip()
    if not inner or inner.startswith("{"):
        return name, inner
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        node = ast.parse(f"f({inner})", mode="eval").body
        if isinstance(node, ast.Call) and not node.args:
            return name, dumps({each.arg: _literal(each.value) for each in node.keywords})
    # Only a name that is no ordinary word is sure to be meant as a call.
    return (name, inner) if "=" in inner or not name.isalpha() else None


def _literal(node: ast.expr) -> Any:
    return parse(node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in _BRACKETS.finditer(text, start):
        depth += (token[0] in ("(", "{")) - (token[0] in (")", "}"))
        if not depth:
            return token.end()
    return len(text)
