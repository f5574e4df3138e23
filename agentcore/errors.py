"""Everything that agentcore raises on purpose. Each message is a sentence fit to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


class AgentError(Exception):
    """The root of the tree."""


class SourceError(AgentError):
    """A document, function, script list or server could not be turned into tools."""


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing wrong with a call. `path` is like `items[0].quantity`, or empty for the whole."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class InvalidCall(AgentError):
    """A call was not run, because its tool is unknown or its arguments are wrong."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = tuple(faults)


class InvalidOutput(AgentError):
    """The model gave no answer of the type asked for, though it was told its faults."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(f"The model gave no valid answer. {'; '.join(map(str, faults))}")
        self.faults = tuple(faults)


class Unfinished(AgentError):
    """An `Answer` has no `output`, because its turn ended for another `reason`."""

    def __init__(self, reason: str) -> None:
        waits = "a call waits for approval: pass `approve=`, or `ask(verdicts=...)`"
        cause = waits if reason == "approval" else f"it reached its limit of {reason}"
        super().__init__(f"The turn has no answer, since {cause}.")
        self.reason = reason


class ToolFailed(AgentError):
    """A tool ran and failed, under `Agent(raise_failures=True)`."""

    def __init__(self, tool: str, data: object, status: int | None = None) -> None:
        super().__init__(f"{tool} failed: {data}")
        self.tool, self.data, self.status = tool, data, status


ModelFault = Literal[
    "unconfigured",
    "key",
    "credit",
    "address",
    "model",
    "tools",
    "busy",
    "empty",
    "filter",
    "request",
]


class ModelError(AgentError):
    """The model gave no usable reply. `fault` names what the owner has to fix."""

    fault: ModelFault = "request"


class NoModel(ModelError):
    """Neither a key nor an address is set, so no model was contacted."""

    fault = "unconfigured"


class KeyRefused(ModelError):
    """The provider wants a key, or does not accept this one."""

    fault = "key"


class OutOfCredit(ModelError):
    """The key is good, and its account cannot pay."""

    fault = "credit"


class Unreachable(ModelError):
    """Nothing answers at the address, or what answers is not a model API."""

    fault = "address"


class UnknownModel(ModelError):
    """The provider has no model of that name for this key."""

    fault = "model"


class NoToolSupport(ModelError):
    """The model, or its server as it was started, cannot call tools."""

    fault = "tools"


class ModelBusy(ModelError):
    """A rate limit, time-out, server error or cut stream that outlasted the retries."""

    fault = "busy"
    retry_after: float | None = None
    """Seconds that the provider asked for."""


class ModelSilent(ModelBusy):
    """The provider took the request, and then said nothing for the whole time-out."""


class EmptyReply(ModelError):
    """The reply held neither words nor a call that could be used."""

    fault = "empty"


class ContentFiltered(ModelError):
    """The provider's content filter stopped the request or its reply."""

    fault = "filter"
