"""What the trials of one setup add up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean, median

from agentcore.evaluation.setups import Setup
from agentcore.evaluation.trials import Trial
from agentcore.events import Usage


@dataclass(frozen=True)
class Figures:
    """Counts of trials, unless they say otherwise."""

    setup: str
    trials: int
    passed: int
    right_tool: int
    right_arguments: int
    needing_tools: int
    offered: int
    """Of those `needing_tools`, the trials that were offered them all."""
    needless_calls: int
    validation_retries: int
    """Calls that went back to the model for their tool's name or their arguments."""
    refused_calls: int
    errors: int
    """The model failed, or ran out of time."""
    pass_hat_k: list[float]
    """From k = 1: the chance that k trials of one case all pass."""
    responses: int
    """Answers that the judge gave a verdict on."""
    responses_agreed: int
    responses_unjudged: int
    requests: int
    request_bytes: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    tokens_estimated: bool
    cost: float | None
    seconds: float
    median_seconds: float
    topics: dict[str, tuple[int, int]]
    """Passed, and of how many."""


def figures(trials: Iterable[Trial]) -> list[Figures]:
    """One for each setup, in the order of the trials."""
    by_setup: defaultdict[Setup, list[Trial]] = defaultdict(list)
    for trial in trials:
        by_setup[trial.setup].append(trial)
    return [_figures(setup, own) for setup, own in by_setup.items()]


def pass_hat_k(outcomes: Iterable[Sequence[bool]]) -> list[float]:
    """The unbiased estimate from each case's outcomes, for every k that all cases were run to."""
    counts = [(sum(each), len(each)) for each in outcomes]
    return [
        fmean(comb(passes, k) / comb(runs, k) for passes, runs in counts)
        for k in range(1, min((runs for _, runs in counts), default=0) + 1)
    ]


def _figures(setup: Setup, trials: list[Trial]) -> Figures:
    by_case: defaultdict[int, list[bool]] = defaultdict(list)
    by_topic: defaultdict[str, list[bool]] = defaultdict(list)
    for trial in trials:
        by_case[id(trial.case)].append(trial.passed)
        by_topic[trial.case.topic].append(trial.passed)
    complete = [trial for trial in trials if trial.is_complete]
    needing = [t for t in trials if t.exchanges and any(turn.needed for turn in t.case.turns)]
    exchanges = [said for trial in trials for said in trial.exchanges]
    replies = [reply for said in exchanges for reply in said.replies]
    outcomes = [attempt.outcome for reply in replies for attempt in reply.attempts]
    verdicts = [judgement.agrees for trial in trials for judgement in trial.judgements]
    times = [sum(said.seconds for said in trial.exchanges) for trial in trials if trial.exchanges]
    usage = sum((reply.usage for reply in replies), Usage())
    return Figures(
        setup=setup.name,
        trials=len(trials),
        passed=sum(trial.passed for trial in trials),
        right_tool=sum(all(each.right_tool for each in t.scores) for t in complete),
        right_arguments=sum(all(each.right_arguments for each in t.scores) for t in complete),
        needing_tools=len(needing),
        offered=sum(not trial.unoffered for trial in needing),
        needless_calls=sum(each.needless for trial in trials for each in trial.scores),
        validation_retries=outcomes.count("invalid"),
        refused_calls=outcomes.count("refused"),
        errors=sum(bool(said.error) for said in exchanges),
        pass_hat_k=pass_hat_k(by_case.values()),
        responses=len(verdicts) - verdicts.count(None),
        responses_agreed=verdicts.count(True),
        responses_unjudged=verdicts.count(None),
        requests=len(replies),
        request_bytes=sum(reply.request_bytes for reply in replies),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cached_tokens=usage.cached_tokens,
        tokens_estimated=usage.estimated,
        cost=setup.price.of(usage) if setup.price else None,
        seconds=sum(times),
        median_seconds=median(times or [0]),
        topics={topic: (sum(each), len(each)) for topic, each in by_topic.items() if topic},
    )
