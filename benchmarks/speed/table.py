"""The rows of the table, and the plan of a run."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.processes import Place, Unavailable, place

HEADING = f"{'':58}{'measured':>12}{'against':>12}{'ratio':>8}  target"
_SILENT = {
    "OTEL_SDK_DISABLED": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "PYTHONWARNINGS": "ignore",
}


@dataclass(frozen=True)
class Plan:
    peers_python: Path
    data: Path
    #: With tiny inputs and few repeats, a run shows only that the benchmark works.
    quick: bool = False

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    @property
    def rounds(self) -> int:
        return self.size(9, 1)

    def peers(self, **variables: str) -> AbstractContextManager[Place]:
        if not self.peers_python.exists():
            raise Unavailable("The peers are not installed. `make bench` installs them.")
        return place(str(self.peers_python), **_SILENT, **variables)


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    measured: float
    against: float | None = None
    #: The largest ratio that meets the target.
    ratio: float | None = None
    #: Or the largest figure that does.
    most: float | None = None
    #: Or, where more is better, the smallest ratio.
    least: float | None = None

    @property
    def is_met(self) -> bool | None:
        """None if there is no target."""
        if self.ratio is not None and self.against is not None:
            return self.measured <= self.against * self.ratio
        if self.least is not None and self.against is not None:
            return self.measured >= self.against * self.least
        return None if self.most is None else self.measured <= self.most

    def __str__(self) -> str:
        ratio = f"{self.measured / self.against:.3f}" if self.against else ""
        target = ""
        if self.is_met is not None:
            times = self.ratio or self.least
            limit = f"{times:g} ×" if times else self._figure(self.most)
            target = f"{'≥' if self.least else '≤'} {limit:10}{'met' if self.is_met else 'MISSED'}"
        figures = f"{self._figure(self.measured):>12}{self._figure(self.against):>12}"
        return f"  {self.work:56}{figures}{ratio:>8}  {target}".rstrip()

    def _figure(self, value: float | None) -> str:
        if value is None:
            return ""
        places = 0 if value >= 100 or value == int(value) else 1 if value >= 10 else 2
        return f"{value:,.{places}f} {self.unit}".rstrip()
