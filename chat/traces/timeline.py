"""A stored trace in words, for the admin."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.utils import formats
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agentcore import Span
from chat.models import Approval, Trace
from chat.traces import keeping

#: A longer text starts folded.
SHORT = 300
REASONS = {
    "all": gettext_lazy("All of them, as they are few"),
    "pinned": gettext_lazy("Always offered"),
    "match": gettext_lazy("Match the message"),
    "found": gettext_lazy("Found for the model's search"),
    "later": gettext_lazy("Likely to be needed later"),
    "earlier": gettext_lazy("Kept from earlier"),
    "search": gettext_lazy("The site's search"),
}
PARTS = {
    "query": gettext_lazy("Searched for"),
    "text": gettext_lazy("Wrote"),
    "calls": gettext_lazy("Asked for"),
    "arguments": gettext_lazy("Arguments"),
    "result": gettext_lazy("Result"),
    "faults": gettext_lazy("Faults"),
    "problem": gettext_lazy("Problem"),
}
LIMITS = {
    "limit_steps": gettext_lazy("The turn ran out of model requests."),
    "limit_time": gettext_lazy("The turn ran out of time."),
    "limit_tokens": gettext_lazy("The turn ran out of tokens."),
    "limit_length": gettext_lazy("The reply was cut at its length limit."),
    Span.STOPPED: gettext_lazy("The person stopped the turn, or left."),
    keeping.UNFINISHED: gettext_lazy("The turn is still running, or its process died."),
    "budget": gettext_lazy("A daily allowance or the monthly cap had no room for the request."),
}


@dataclass(frozen=True)
class Part:
    label: object
    text: str
    is_code: bool = False

    @property
    def is_long(self) -> bool:
        return len(self.text) > SHORT


@dataclass(frozen=True)
class Row:
    span: Span
    title: str
    name: str
    notes: list[str]
    #: Percent of the turn's time, as CSS writes numbers.
    left: str
    width: str
    parts: list[Part] = field(default_factory=list)

    @property
    def at(self) -> str:
        return duration(self.span.start)

    @property
    def took(self) -> str:
        return duration(self.span.seconds) if self.span.seconds else ""

    @property
    def failed(self) -> bool:
        return self.span.error not in ("", Span.STOPPED)


def rows(trace: Trace) -> list[Row]:
    scale = 100 / (trace.seconds or 1)
    return [
        Row(
            span,
            _title(span),
            "" if span.kind == "offer" else span.name,
            _notes(span),
            f"{span.start * scale:.2f}",
            f"{span.seconds * scale:.2f}",
            _parts(span),
        )
        for span in keeping.spans_of(trace)
    ]


def problem(turn: Span) -> str:
    """Why the turn as a whole ended badly, if it did."""
    unforeseen = turn.error and _("The server raised %s. Its log has the details.") % turn.error
    return str(turn.content.get("problem") or LIMITS.get(turn.error, unforeseen))


def duration(seconds: float) -> str:
    if seconds < 1:
        return _("%d ms") % round(seconds * 1000)
    return _("%s s") % formats.number_format(round(seconds, 1), 1)


def _title(span: Span) -> str:
    if span.kind == "offer":
        return _("Guided mode's choice") if span.name == "guided" else _("Tools offered")
    if span.kind == "approval":
        state, own = (
            span.facts["state"],
            {"waiting": _("Approval asked"), "approved": _("Approved")},
        )
        return own.get(state) or str(Approval.State(state).label)
    return {
        "request": _("Model request"),
        "call": _("Look-up for a form") if span.facts.get("for_form") else _("Call"),
        "preview": _("Preview"),
        "fault": _("Call not run"),
        "form": _("Form opened"),
    }[span.kind]


def _notes(span: Span) -> list[str]:
    facts, notes = span.facts, []
    if span.error == Span.STOPPED:
        notes.append(_("stopped"))
    if facts.get("input_tokens"):
        names = ("input_tokens", "cached_tokens", "output_tokens")
        counts = {name: formats.number_format(facts[name], force_grouping=True) for name in names}
        notes.append(
            _("%(input_tokens)s tokens in (%(cached_tokens)s cached), %(output_tokens)s out")
            % counts
        )
    if facts.get("estimated"):
        notes.append(_("estimated"))
    if "first_chunk" in facts:
        notes.append(_("began after %s") % duration(facts["first_chunk"]))
    if "status" in facts:
        notes.append(f"HTTP {facts['status']}")
    return notes


def _parts(span: Span) -> list[Part]:
    by_reason = defaultdict(list)
    for name, reason in span.facts.get("tools", {}).items():
        by_reason[reason].append(name)
    return [
        *(_part(name, span.content[name]) for name in PARTS if span.content.get(name)),
        *(Part(REASONS.get(why, why), ", ".join(names)) for why, names in by_reason.items()),
    ]


def _part(name: str, value: Any) -> Part:
    if name == "faults" and isinstance(value, list):
        value = "\n".join(value)
    elif name == "calls" and isinstance(value, list):
        lines = (
            f"{call.get('name')} {_json(call.get('arguments'))}" if isinstance(call, dict) else call
            for call in value
        )
        return Part(PARTS[name], "\n".join(lines), is_code=True)
    if isinstance(value, str):
        return Part(PARTS[name], value)
    return Part(PARTS[name], _json(value, 2 if len(_json(value)) > SHORT else None), is_code=True)


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
