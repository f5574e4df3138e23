"""Cases as YAML, which can hold several turns, several calls and an end state."""

from typing import Any

import yaml
from pydantic import ValidationError

from agentcore import yamltext
from agentcore.errors import SourceError
from agentcore.evaluation.cases import Case, CaseError, Turn

_NOT_WRITTEN = {"source", "is_row"}


def read(content: bytes, file: str) -> list[Case]:
    try:
        listed = yamltext.load(content, file) or []
    except SourceError as error:
        raise CaseError(str(error)) from None
    cases: list[Case] = []
    faults: list[str] = []
    for number, given in enumerate(listed if isinstance(listed, list) else [listed], 1):
        try:
            cases.append(_case(given, f"{file}, case {number}"))
        except CaseError as error:
            faults += error.faults
    if faults:
        raise CaseError(*faults)
    return cases


def to_yaml(*cases: Case) -> str:
    """A list, which can be added to the end of a file of cases."""
    listed = [
        case.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_WRITTEN) for case in cases
    ]
    return yaml.dump(listed, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    """Quotes any text that either version of YAML would read as something else."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0] and "e" in value.lower() and _is_float(value):
            return "tag:yaml.org,2002:float"
        return super().resolve(kind, value, implicit)


def _is_float(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _case(given: Any, source: str) -> Case:
    if not isinstance(given, dict):
        raise CaseError(f'{source}: A case has keys, such as "prompt" and "calls".')
    if "turns" not in given:
        turn = {key: given.pop(key) for key in Turn.model_fields if key in given}
        given["turns"] = [turn]
    try:
        case = Case.model_validate(given | {"source": source, "is_row": False})
    except ValidationError as error:
        # A list whose only item is at fault is also reported as too short.
        found = [each for each in error.errors() if each["type"] != "too_short"] or error.errors()
        raise CaseError(
            *(f"{source}, {_key(each['loc'])}: {each['msg']}." for each in found)
        ) from None
    if not case.state and all(turn.calls is None for turn in case.turns):
        raise CaseError(f'{source}: It could never fail. Give it "calls" or "state".')
    return case


def _key(location: tuple[int | str, ...]) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
