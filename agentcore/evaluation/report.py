"""A run's results as lines of text and as JSON. `page` makes the HTML."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property

from agentcore.evaluation.figures import Figures, figures
from agentcore.evaluation.setups import Absent, Silent
from agentcore.evaluation.trials import Trial


@dataclass(frozen=True)
class Report:
    trials: Sequence[Trial]
    title: str = "Evaluation"
    judge: str = ""
    """The name of the model that judged the answers."""
    made: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @cached_property
    def figures(self) -> list[Figures]:
        return figures(self.trials)

    @property
    def passed(self) -> int:
        return sum(trial.passed for trial in self.trials)

    @property
    def headline(self) -> str:
        return f"{self.passed} of {len(self.trials)} passed"

    @property
    def is_selection_only(self) -> bool:
        return all(isinstance(trial.setup.model, Silent) for trial in self.trials)

    @property
    def _guided(self) -> set[str]:
        return {each.setup.name for each in self.trials if isinstance(each.setup.model, Absent)}

    @property
    def checks_calls(self) -> bool:
        turns = (turn for trial in self.trials for turn in trial.case.turns)
        return not self.is_selection_only and any(turn.calls is not None for turn in turns)

    @property
    def notes(self) -> list[str]:
        notes = []
        if labels := sorted({trial.case.labels for trial in self.trials} - {""}):
            notes.append(f"The cases' labels: {', '.join(labels)}.")
        if self.is_selection_only:
            return [*notes, "No model was asked. A case passes if its needed tools are offered."]
        if self._guided:
            notes.append(
                "In guided mode, a form is the right tool, and no pass: nobody fills it in."
            )
        if judgements := [each for trial in self.trials for each in trial.judgements]:
            used = sum(each.usage.total for each in judgements)
            notes.append(
                f"The answers were judged by {self.judge or 'a model'}, with {used:,} more tokens. "
                "Its verdicts decide no pass."
            )
        if any(each.tokens_estimated for each in self.figures):
            notes.append("~ The provider reported no usage, so tokens are estimated from bytes.")
        return notes

    def table(self) -> dict[str, list[str]]:
        """A row for each measure, and in it a cell for each setup."""
        rows = {"Needed tools offered": _offered} if self.is_selection_only else _ROWS
        guided = self._guided
        table = {
            name: [
                "" if each.setup in guided and name not in _WITH_NO_MODEL else cell(each)
                for each in self.figures
            ]
            for name, cell in rows.items()
        }
        hidden = () if self.checks_calls else ("Right tool", "Right arguments", "Needless calls")
        return {name: cells for name, cells in table.items() if any(cells) and name not in hidden}

    def to_json(self) -> str:
        report = {
            "title": self.title,
            "made": self.made.isoformat(timespec="seconds"),
            "passed": self.passed,
            "total": len(self.trials),
            "judge": self.judge or None,
            "setups": [asdict(each) for each in self.figures],
            "trials": [
                {
                    "case": trial.case.model_dump(exclude_defaults=True, exclude={"is_row"}),
                    "setup": trial.setup.name,
                    "repeat": trial.repeat,
                    "passed": trial.passed,
                    "faults": trial.faults,
                    "unoffered": trial.unoffered,
                    "scores": [asdict(each) for each in trial.scores],
                    "judgements": [asdict(each) for each in trial.judgements],
                    "transcript": [asdict(each) for each in trial.exchanges],
                }
                for trial in self.trials
            ],
        }
        return json.dumps(report, indent=1)


def percent(share: float) -> str:
    """Rounded down, so that only everything is 100%."""
    return f"{int(share * 1000 + 1e-9) / 10:g}%"


def share(count: int, of: int) -> str:
    return f"{percent(count / of)} ({count}/{of})" if of else ""


def _offered(each: Figures) -> str:
    return share(each.offered, each.needing_tools)


def _pass_hat_k(each: Figures) -> str:
    return "  ".join(
        f"k={k}:\N{NO-BREAK SPACE}{percent(value)}" for k, value in enumerate(each.pass_hat_k, 1)
    )


def _tokens(each: Figures) -> str:
    cached = f" ({each.cached_tokens:,} cached)" if each.cached_tokens else ""
    return (
        f"{'~' * each.tokens_estimated}{each.input_tokens:,} in{cached}, {each.output_tokens:,} out"
    )


def _cost(each: Figures) -> str:
    if each.cost is None:
        return "no price given"
    return f"{each.cost:,.4f} ({1000 * each.cost / each.trials:,.2f} for 1,000 trials)"


_WITH_NO_MODEL = ("Passed", "Right tool", "Right arguments", "Needless calls", "Time")
_ROWS: dict[str, Callable[[Figures], str]] = {
    "Passed": lambda each: share(each.passed, each.trials),
    "Right tool": lambda each: share(each.right_tool, each.trials),
    "Right arguments": lambda each: share(each.right_arguments, each.trials),
    "Needed tools offered": _offered,
    "pass^k": _pass_hat_k,
    "Answers the judge accepts": lambda each: share(each.responses_agreed, each.responses),
    "Answers with no verdict": lambda each: str(each.responses_unjudged or ""),
    "Needless calls": lambda each: f"{each.needless_calls:,}",
    "Validation retries": lambda each: f"{each.validation_retries:,}",
    "Calls that the API refused": lambda each: f"{each.refused_calls:,}",
    "Model failures": lambda each: f"{each.errors:,}",
    "Model requests": lambda each: f"{each.requests:,} ({each.request_bytes:,} bytes)",
    "Tokens": _tokens,
    "Cost": _cost,
    "Time": lambda each: f"{each.seconds:,.1f} s (median {each.median_seconds:,.2f} s a trial)",
}
