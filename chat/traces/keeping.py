"""Traces as they are stored: scrubbed, bounded and soon deleted."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

import agentcore
from agentcore import Limits, Scrubber, Span, dumps
from chat.budgets import costs
from chat.conf import config
from chat.models import Conversation, Trace

MOST_BYTES = 65_536
HANDOFF = "handoff_create"
REFUSED = "refused"
UNFINISHED = "unfinished"

Outcome = Trace.Outcome


def kept() -> QuerySet[Trace]:
    return Trace.objects.filter(started__gt=_oldest_kept())


def failed() -> Q:
    """A turn that is unfinished with no lease on its conversation died with its process."""
    now = timezone.now()
    lapsed = Q(conversation__lease_ends__lte=now, conversation__answering_ends__lte=now)
    return Q(outcome=Outcome.FAILED) | (Q(outcome=Outcome.UNFINISHED) & lapsed)


def purge_expired() -> None:
    old = Trace.objects.filter(started__lte=_oldest_kept())
    # Short batches keep SQLite's one write lock free for the site.
    while batch := list(old.values_list("pk", flat=True)[:500]):
        Trace.objects.filter(pk__in=batch).delete()


def row_of(
    turn_id: uuid.UUID,
    conversation: Conversation | None,
    trace: agentcore.Trace,
    scrubber: Scrubber,
) -> Trace:
    summary = scrubber.text(" ".join(trace.turn.content.get("prompt", "").split()))
    return Trace(
        id=turn_id,
        conversation_id=conversation.pk if conversation else None,
        started=datetime.fromtimestamp(trace.began, UTC),
        seconds=trace.turn.seconds,
        kind=trace.turn.facts["kind"],
        outcome=outcome_of(trace),
        handed_off=any((s.kind, s.name, s.error) == ("call", HANDOFF, "") for s in trace.spans),
        summary=Truncator(summary.replace("\0", "")).chars(100)[:100],
        tokens=trace.usage.total,
        cost=costs.tariff().price(trace.usage) if trace.usage.total else 0,
        record=record_of(trace, scrubber),
    )


def store(row: Trace) -> None:
    """Store a turn's trace as it begins, and again when it has ended."""
    if config().limits.trace_days:
        row.save(force_insert=row.outcome == Outcome.UNFINISHED)
    if row.outcome != Outcome.UNFINISHED:
        costs.count(costs.today(), turns=1)


def outcome_of(trace: agentcore.Trace) -> Trace.Outcome:
    """A fault that the model went on to correct is no failure. One that it left is."""
    if trace.turn.error:
        endings = {
            Span.STOPPED: Outcome.STOPPED,
            REFUSED: Outcome.REFUSED,
            UNFINISHED: Outcome.UNFINISHED,
        }
        return endings.get(trace.turn.error, Outcome.FAILED)
    for span in reversed(trace.spans):
        if span.kind == "approval" and span.facts["state"] == "waiting":
            return Outcome.WAITING
        if span.kind == "form":
            break
        if span.kind in ("call", "preview", "fault"):
            return Outcome.FAILED if span.error else Outcome.DONE
    return Outcome.DONE


def record_of(trace: agentcore.Trace, scrubber: Scrubber) -> dict[str, Any]:
    """As much of each span as lets the whole stay within `MOST_BYTES`."""
    record = {"turn": _plain(scrubber.span(trace.turn)), "dropped": trace.dropped}
    for limit in (Limits().result_bytes, 1_000, 200):
        spans = [_plain(scrubber.span(span, limit)) for span in trace.spans]
        if len(dumps(whole := {**record, "spans": spans}).encode()) <= MOST_BYTES:
            return whole
    bare = (replace(span, content={}, facts=_numbers(span)) for span in trace.spans)
    return {**record, "spans": [_plain(scrubber.span(span)) for span in bare]}


def spans_of(row: Trace) -> list[Span]:
    return [Span(**span) for span in row.record["spans"]]


def turn_of(row: Trace) -> Span:
    return Span(**row.record["turn"])


def _numbers(span: Span) -> dict[str, Any]:
    return {name: fact for name, fact in span.facts.items() if name not in ("tools", "id", "host")}


def _plain(span: Span) -> dict[str, Any]:
    optional = {"error": span.error, "facts": span.facts, "content": span.content}
    return {
        "kind": span.kind,
        "name": span.name,
        "start": round(span.start, 4),
        "seconds": round(span.seconds, 4),
        **{name: part for name, part in optional.items() if part},
    }


def _oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=config().limits.trace_days)
