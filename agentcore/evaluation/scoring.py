"""The exact checks of one turn."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from agentcore.evaluation.cases import Expected, Turn
from agentcore.evaluation.matching import contains, pair, pair_in_order
from agentcore.evaluation.transcripts import Attempt, Exchange
from agentcore.jsontext import dumps, json_or_text
from agentcore.names import clip


@dataclass
class Score:
    right_tool: bool = True
    right_arguments: bool = True
    needless: int = 0
    faults: list[str] = field(default_factory=list)


def score(turn: Turn, exchange: Exchange, tools: Container[str]) -> Score:
    """`tools` are those that the user has. A call is right even if the API then refuses it."""
    errors = [exchange.error] if exchange.error else []
    attempts = exchange.attempts
    if turn.calls is None:
        return Score(not errors, not errors, faults=errors)
    if not turn.calls:
        if names := ", ".join(dict.fromkeys(attempt.tool for attempt in attempts)):
            errors.append(f"No tool may be called, but the model called {names}.")
        return Score(not errors, not errors, len(attempts), errors)

    usable = [attempt for attempt in attempts if attempt.tool in tools]
    made = [attempt for attempt in usable if attempt.outcome in ("ok", "refused")]
    named, matched = pair(turn.calls, usable, _is_named), pair(turn.calls, made, _fits)
    missed = [call for index, call in enumerate(turn.calls) if index not in matched.values()]
    faults = [] if errors and not attempts else [_miss(call, usable, tools) for call in missed]
    in_order = len(pair_in_order(turn.calls, made, _fits)) == len(turn.calls)
    if not missed and turn.order == "listed" and not in_order:
        faults.append(f"The order should be {', '.join(call.tool for call in turn.calls)}.")
    faults += _unasked(turn.calls, made, missed)
    return Score(
        right_tool=len(named) == len(turn.calls),
        right_arguments=not missed,
        needless=_needless(turn, made),
        faults=errors + faults,
    )


def _is_named(attempt: Attempt, call: Expected) -> bool:
    return attempt.tool in call.names


def _fits(attempt: Attempt, call: Expected) -> bool:
    return _is_named(attempt, call) and contains(attempt.arguments, call.arguments)


def _miss(call: Expected, attempts: Sequence[Attempt], tools: Container[str]) -> str:
    if not any(name in tools for name in call.names):
        return f"{call.tool} is not one of this user's tools."
    tries = [attempt for attempt in attempts if _is_named(attempt, call)]
    if not tries:
        return f"{call.tool} was not called."
    last = next((each for each in reversed(tries) if not _fits(each, call)), tries[-1])
    if last.arguments is None:
        return f"{last.tool} was called with arguments that are not valid: {clip(last.result, 200)}"
    if _fits(last, call):
        return f"{call.tool} was {'not run' if last.outcome == 'not run' else 'called too seldom'}."
    return f"{last.tool} got {clip(dumps(last.arguments), 300)}, not {dumps(call.arguments)}."


def _unasked(
    calls: Sequence[Expected], made: Sequence[Attempt], missed: Sequence[Expected]
) -> Iterator[str]:
    """Approval is granted blindly here, so what a person would have had to refuse is a fault."""
    done = [attempt for attempt in made if attempt.approved and attempt.outcome == "ok"]
    asked = pair(calls, done, _fits)
    for at, attempt in enumerate(done):
        if at not in asked and not any(_is_named(attempt, call) for call in missed):
            arguments = clip(dumps(attempt.arguments), 300)
            yield f"{attempt.tool} was carried out unasked, with {arguments}."


def _needless(turn: Turn, made: Sequence[Attempt]) -> int:
    """Calls that were not expected or listed, and gave no value that a needed call took."""
    calls = turn.calls or ()
    needed = {*pair(calls, made, _is_named)}
    for name in turn.lookups:
        others = (at for at, each in enumerate(made) if each.tool == name and at not in needed)
        needed.add(next(others, -1))
    useful: list[Attempt] = []
    wanted: set[str] = set()
    for at, attempt in reversed(list(enumerate(made))):
        is_repeated = any(
            (e.tool, e.arguments) == (attempt.tool, attempt.arguments) for e in useful
        )
        gives = attempt.outcome == "ok" and not is_repeated
        supplied = wanted.intersection(_values(json_or_text(attempt.result)) if gives else ())
        if at in needed or supplied:
            useful.append(attempt)
            wanted = (wanted - supplied) | {*_values(attempt.arguments)}
    return len(made) - len(useful)


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _values(child)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
