"""Drafts an evaluation case from a stored turn, with the person taken out of it."""

from collections.abc import Sequence

from agentcore import Span
from agentcore.evaluation import Case, Expected, Step, Turn
from chat.models import Trace
from chat.traces import keeping
from chat.traces.anonymising import Anonymiser

EARLIER_TURNS = 10

#: A message or a button, with the verdicts that followed from it.
Episode = list[Trace]


def draft(trace: Trace) -> Case:
    """It expects what the clerk did. Earlier messages come first, unchecked, to set the scene."""
    *earlier, own = episodes = _episodes(trace)
    conversation = trace.conversation
    assert conversation, "A call over MCP has no words to draft from."
    spans = [span for episode in episodes for span in _spans(episode)]
    blank = Anonymiser(conversation.user, [span.content for span in spans])
    given: list[Step] = []
    turns: list[Turn] = []
    for episode in earlier:
        if episode[0].kind == Trace.Kind.BUTTON:
            given += [
                Step(tool=span.name, arguments=blank.value(span.content.get("arguments", {})))
                for span in _spans(episode)
                if span.kind == "call" and span.facts["effect"] != "read" and not span.error
            ]
        elif episode[0].kind != Trace.Kind.STAFF:
            turns.append(Turn(prompt=blank.text(_prompt(episode))))
    turns.append(_checked(own, blank))
    return Case(
        user="staff" if conversation.for_staff else "shopper" if conversation.user else "guest",
        labels="drafted from a trace",
        given=tuple(given),
        turns=tuple(turns),
    )


def _episodes(trace: Trace) -> list[Episode]:
    others = keeping.kept().filter(conversation=trace.conversation_id).exclude(pk=trace.pk)
    before = others.filter(started__lte=trace.started).order_by("-started")[:EARLIER_TURNS]
    episodes: list[Episode] = []
    for row in [*reversed(before), trace]:
        if row.kind != Trace.Kind.VERDICT or not episodes:
            episodes.append([])
        episodes[-1].append(row)
    for row in others.filter(started__gt=trace.started).order_by("started")[:EARLIER_TURNS]:
        if row.kind != Trace.Kind.VERDICT:
            break
        episodes[-1].append(row)
    return episodes


def _spans(episode: Episode) -> list[Span]:
    return [span for row in episode for span in keeping.spans_of(row)]


def _prompt(episode: Episode) -> str:
    return str(keeping.turn_of(episode[0]).content.get("prompt", "")).strip() or "…"


def _checked(episode: Episode, blank: Anonymiser) -> Turn:
    """The writes are the point of a turn. With none, its last read is."""
    spans = _spans(episode)
    calls = _calls(spans)
    writes = [span for span in calls if span.facts.get("effect") != "read"]
    wanted = writes or calls[-1:]
    expected = tuple(
        Expected(tool=span.name, arguments=blank.pattern(span.content.get("arguments", {})))
        for span in wanted
    )
    lookups = dict.fromkeys(s.name for s in calls if s.name not in {w.name for w in wanted})
    is_unknown = not expected and episode[0].outcome != Trace.Outcome.DONE
    return Turn(
        prompt=blank.text(_prompt(episode)),
        calls=None if is_unknown else expected,
        lookups=tuple(lookups),
    )


def _calls(spans: Sequence[Span]) -> list[Span]:
    """A call that needs approval counts where it was first proposed, since it may never run."""
    calls: list[Span] = []
    proposed = []
    for span in spans:
        same = (span.name, span.content.get("arguments", {}))
        if span.kind == "approval":
            # A new message withdraws an earlier one's proposal, which is no part of this case.
            if same not in proposed and span.facts["state"] in ("waiting", "approved"):
                proposed.append(same)
                calls.append(span)
        elif span.kind == "form" or (
            span.kind == "call" and same not in proposed and not span.facts.get("for_form")
        ):
            calls.append(span)
    return calls
