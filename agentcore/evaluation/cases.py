"""A case: what a user says, and what should be called for it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from agentcore.errors import AgentError
from agentcore.evaluation.matching import checked_pattern

SHOWN_FAULTS = 20


class CaseError(AgentError):
    """Cases that cannot be run. Each of `faults` names its file and its place there."""

    def __init__(self, *faults: str) -> None:
        more = len(faults) - SHOWN_FAULTS
        super().__init__("\n".join([*faults[:SHOWN_FAULTS], *[f"And {more} more."] * (more > 0)]))
        self.faults = faults


Pattern = Annotated[Any, AfterValidator(checked_pattern)]
Arguments = Annotated[dict[str, Any], AfterValidator(checked_pattern)]
Words = Annotated[str, Field(min_length=1)]


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )


def _spaced(names: object) -> object:
    return " | ".join(map(str.strip, names.split("|"))) if isinstance(names, str) else names


class Expected(_Part):
    """A call that the model should make."""

    tool: Annotated[Words, BeforeValidator(_spaced)]
    """A name or, as `first | second`, several that are as good. The first is the best."""
    arguments: Arguments = {}
    """What the call's arguments must contain. See `matching`."""

    @property
    def names(self) -> list[str]:
        return self.tool.split(" | ")


class Turn(_Part):
    prompt: Words
    calls: tuple[Expected, ...] | None = None
    """Empty: no tool may be called. None: this turn's calls are not checked."""
    order: Literal["listed", "any"] = "listed"
    lookups: tuple[Words, ...] = ()
    """Other tools that the turn needs, such as the search that supplies an id."""
    response: str = ""
    """What the answer should say, for the judge."""

    @property
    def needed(self) -> list[str]:
        return list(dict.fromkeys([*(call.names[0] for call in self.calls or ()), *self.lookups]))


class Step(_Part):
    """A call that the harness makes itself, as the case's user, unseen by the model."""

    tool: Words
    arguments: dict[str, Any] = {}


class Check(Step):
    result: Pattern
    """What the call's result must contain."""


class Case(_Part):
    name: str = ""
    topic: str = ""
    user: str = ""
    labels: str = ""
    """Who chose the expected calls, such as `model-labelled`."""
    given: tuple[Step, ...] = ()
    turns: Annotated[tuple[Turn, ...], Field(min_length=1)]
    state: tuple[Check, ...] = ()
    """The end state."""
    source: str = ""
    """Its file, and its row or number there."""
    is_row: bool = False

    @property
    def title(self) -> str:
        return self.name or self.turns[0].prompt

    def place(self, key: str) -> str:
        where = self.source or repr(self.title)
        return f'{where}, column "{key.rpartition(".")[2]}"' if self.is_row else f"{where}, {key}"

    def tool_names(self) -> Iterator[tuple[str, str]]:
        """Every tool that the case names, with the key that it stands under."""
        for number, turn in enumerate(self.turns):
            for index, call in enumerate(turn.calls or ()):
                key = f"turns[{number}].calls[{index}].tool"
                yield from ((name, key) for name in call.names)
            yield from ((name, f"turns[{number}].lookups") for name in turn.lookups)
        steps: dict[str, Sequence[Step]] = {"given": self.given, "state": self.state}
        for key, listed in steps.items():
            yield from ((step.tool, f"{key}[{index}].tool") for index, step in enumerate(listed))
