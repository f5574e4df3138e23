"""What the router learns from: the tools' examples, and what people say on any site."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import chain

from agentcore import names
from agentcore.routing import wording
from agentcore.routing.route import Talk
from agentcore.tool import Arguments, Tool

FEW = 4
"""A tool with fewer examples than this is also given some that are made from its path."""

_VERBS = {
    "GET": ("show {}", "my {}", "list the {}", "what {} are there"),
    "POST": ("add a {}", "create a new {}", "record a {}", "log a {}"),
    "PUT": ("change the {}", "edit my {}", "update a {}"),
    "DELETE": ("delete the {}", "remove my {}"),
}


@dataclass(frozen=True, eq=False)
class Intent:
    """One thing that may be meant. With neither `tool` nor `talk`, it is off the topic."""

    examples: Sequence[str]
    tool: Tool | None = None
    arguments: Arguments = field(default_factory=dict)
    talk: Talk | None = None


def intents(tools: Sequence[Tool]) -> Iterator[Intent]:
    operations = {str(tool.operation) for tool in tools}
    for tool in tools:
        # Given the same words, a PUT and its PATCH would each be only half sure.
        patch = str(tool.operation).replace("PUT ", "PATCH ", 1)
        has_twin = patch != str(tool.operation) and patch in operations
        made = _made_up(tool) if len(tool.examples) < FEW and not has_twin else []
        yield Intent(list(dict.fromkeys([tool.title or tool.name, *tool.examples, *made])), tool)
        for preset in tool.hints.get("presets", ()):
            yield Intent(preset["examples"], tool, preset["arguments"])
    talk = tomllib.loads(files(__package__).joinpath("talk.toml").read_text(encoding="utf-8"))
    for name, lines in talk.items():
        yield Intent(lines.strip().splitlines(), talk=None if name == "other" else Talk(name))


def task_words(every: Sequence[Intent]) -> dict[str, set[str]]:
    """For each tool, the stems that ask for it. What an example names by the way comes up once.

    Under "" are those that many tools share.
    """
    counts: dict[str, Counter[str]] = {}
    for intent in every:
        count = counts.setdefault(intent.tool.name if intent.tool else "", Counter())
        for example in intent.examples:
            count.update(set(wording.stems(wording.split(example))))
        if intent.tool:
            count.update(wording.stems(names.words(f"{intent.tool.name} {intent.tool.title}")) * 2)
    spread = Counter(stem for count in counts.values() for stem in count)
    general = {stem for stem, tools in spread.items() if tools > 5}
    general.update(wording.stems(wording.split(" ".join(chain(*_VERBS.values())))))
    return {
        name: general | {stem for stem, times in count.items() if name and times > 1}
        for name, count in counts.items()
    }


def _made_up(tool: Tool) -> list[str]:
    made = [" ".join(names.words(tool.name)), names.clip(tool.description, 120)]
    if operation := tool.operation:
        *above, last = operation.path.strip("/").split("/")
        is_one, method = last.startswith("{"), operation.method.replace("PATCH", "PUT")
        noun = " ".join(names.words(above[-1] if is_one and above else last))
        one = tool.hints.get("noun") or noun.removesuffix("s")
        if method == "GET" and is_one:
            made += [verb.format(one) for verb in ("open {} 12", "this {}")]
        elif method == "GET":
            made += [verb.format(noun) for verb in _VERBS[method]]
        # A step after an id is more often a verb than a thing to add: /orders/{id}/cancel.
        elif method != "POST" or "{" not in operation.path:
            made += [verb.format(one) for verb in _VERBS.get(method, ())]
    return [text for text in made if text]
