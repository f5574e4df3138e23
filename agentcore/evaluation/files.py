"""Reading a file of cases, in either form."""

from os import PathLike
from pathlib import Path

from agentcore.evaluation import scenarios, sheets
from agentcore.evaluation.cases import Case, CaseError

MAX_BYTES = 16 * 2**20


def read_cases(path: str | PathLike[str]) -> list[Case]:
    """The cases of a `.yaml` or `.yml` file, or else of a CSV. `CaseError` has every fault."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CaseError(f"{path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise CaseError(f"{path} is over {MAX_BYTES // 2**20} MiB. Split it.")
    form = scenarios if path.suffix.lower() in (".yaml", ".yml") else sheets
    if cases := form.read(content, path.name):
        return list(cases)
    raise CaseError(f"{path.name} has no cases.")
