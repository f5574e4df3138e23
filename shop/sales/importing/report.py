"""What an import has to say: its faults, skipped rows, notes and totals."""

from dataclasses import dataclass, field

from shop.core.sheets import Findings

#: New products that a report describes, and changed ones.
MAX_EXAMPLES = 50


@dataclass
class Totals:
    new: int = 0
    changed: int = 0
    unchanged: int = 0


@dataclass
class Example:
    """A product, and what happens to it."""

    row: int
    name: str
    details: list[str]


@dataclass
class Report:
    """What a file will do to the shop."""

    format: str = ""
    products: Totals = field(default_factory=Totals)
    variants: Totals = field(default_factory=Totals)
    new: list[Example] = field(default_factory=list)
    changed: list[Example] = field(default_factory=list)
    faults: Findings = field(default_factory=Findings)
    #: Rows that are left out, because the shop does not sell their kind.
    skipped: Findings = field(default_factory=Findings)
    #: Where the shop will differ from what the file says.
    notes: Findings = field(default_factory=Findings)
    unread_columns: list[str] = field(default_factory=list)
