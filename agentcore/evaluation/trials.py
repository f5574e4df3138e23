"""Running cases."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from agentcore.errors import InvalidCall, ModelError
from agentcore.evaluation.cases import Case, CaseError, Step
from agentcore.evaluation.judging import Judgement, judge
from agentcore.evaluation.matching import contains
from agentcore.evaluation.scoring import Score, score
from agentcore.evaluation.setups import Absent, Setup, Silent
from agentcore.evaluation.subjects import Session, Subject
from agentcore.evaluation.transcripts import Exchange, exchange
from agentcore.jsontext import dumps
from agentcore.models.model import Model
from agentcore.names import clip, nearest
from agentcore.summary import summarise
from agentcore.tool import Result

#: After one of these, every further request to that model would fail too.
LASTING_FAULTS = ("key", "credit", "address", "model", "tools")


@dataclass
class Trial:
    """One run of one case."""

    case: Case
    setup: Setup
    repeat: int = 1
    exchanges: list[Exchange] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    unoffered: list[str] = field(default_factory=list)
    """Needed tools that selection did not offer."""
    faults: list[str] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def is_complete(self) -> bool:
        return len(self.scores) == len(self.case.turns)


def check(cases: Iterable[Case], subject: Subject) -> None:
    """Raise `CaseError` for each tool or user that the subject does not have."""

    def faults(case: Case) -> Iterator[str]:
        for name, key in case.tool_names():
            if name not in subject.toolbox:
                near = ", ".join(nearest(name, (tool.name for tool in subject.toolbox.listed)))
                yield f'{case.place(key)}: There is no tool "{name}". The nearest: {near}.'
        if fault := subject.user_fault(case.user):
            yield f"{case.place('user')}: {fault}"

    if found := [fault for case in cases for fault in faults(case)]:
        raise CaseError(*found)


async def evaluate(
    cases: Sequence[Case], subject: Subject, setups: Sequence[Setup], *, repeat: int = 1
) -> AsyncIterator[Trial]:
    """Each case under each setup, `repeat` times, one after another."""
    check(cases, subject)
    for setup in setups:
        lasting = ""
        for case in cases:
            for number in range(1, repeat + 1):
                trial = Trial(case, setup, number)
                if lasting:
                    trial.faults.append(f"Not run. {lasting}")
                else:
                    await _run(trial, subject)
                    if trial.exchanges and trial.exchanges[-1].ended in LASTING_FAULTS:
                        lasting = trial.exchanges[-1].error
                yield trial


async def evaluate_selection(cases: Sequence[Case], subject: Subject) -> AsyncIterator[Trial]:
    """With no model: a case passes if its needed tools are offered. See `needing_tools`."""
    check(cases, subject)
    setup = Setup(Silent())
    for case in needing_tools(cases):
        trial = Trial(case, setup)
        async with subject.open(case, setup) as session:
            await _converse(trial, session)
        trial.faults = [each.error for each in trial.exchanges if each.error]
        trial.faults += [f"{name} was not offered." for name in trial.unoffered]
        yield trial


def needing_tools(cases: Iterable[Case]) -> list[Case]:
    """The cases that test selection. One that needs no tool could not fail."""
    return [case for case in cases if any(turn.needed for turn in case.turns)]


async def judge_answers(
    trials: Iterable[Trial], model: Model, progress: Callable[[Trial], object] = lambda _: None
) -> None:
    """Add a judgement for each turn that has a `response`, and that the model answered."""
    lasting = ""
    for trial in trials:
        for turn, said in zip(trial.case.turns, trial.exchanges, strict=False):
            if turn.response and not said.error and not isinstance(trial.setup.model, Absent):
                judgement = Judgement(turn.response, None, lasting)
                try:
                    judgement = judgement if lasting else await judge(model, said, turn.response)
                except ModelError as error:
                    judgement = Judgement(turn.response, None, str(error))
                    lasting = str(error) if error.fault in LASTING_FAULTS else ""
                trial.judgements.append(judgement)
        if trial.judgements:
            progress(trial)


async def _run(trial: Trial, subject: Subject) -> None:
    case = trial.case
    async with subject.open(case, trial.setup) as session:
        for step in case.given:
            if not (result := await _call(session, step)).ok:
                trial.faults.append(f"The given call of {step.tool} failed: {_brief(result)}")
                return
        await _converse(trial, session)
        for number, (turn, said) in enumerate(zip(case.turns, trial.exchanges, strict=False), 1):
            trial.scores.append(score(turn, said, session.toolbox))
            prefix = f"Turn {number}: " if len(case.turns) > 1 else ""
            trial.faults += [prefix + fault for fault in trial.scores[-1].faults]
        for state in case.state:
            result = await _call(session, state)
            if not (result.ok and contains(result.data, state.result)):
                wanted = dumps(state.result)
                trial.faults.append(f"At the end, {state.tool} lacks {wanted}: {_brief(result)}")


async def _converse(trial: Trial, session: Session) -> None:
    for turn in trial.case.turns:
        trial.exchanges.append(said := await exchange(session, turn.prompt))
        trial.unoffered += [name for name in turn.needed if name not in said.offered]
        if said.error:
            return


async def _call(session: Session, step: Step) -> Result:
    if step.tool not in session.toolbox:
        return Result(ok=False, data="It is not one of this user's tools.")
    try:
        return await session.call(step.tool, step.arguments)
    except InvalidCall as error:
        return Result(ok=False, data=str(error))


def _brief(result: Result) -> str:
    return clip(summarise(result, limit=600), 600)
