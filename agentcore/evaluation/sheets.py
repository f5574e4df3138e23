"""Cases as CSV, one to a row, read as spreadsheets save it.

`csv.DictReader` alone takes neither Excel's encodings nor a title above the header, and the shop's
importer is out of reach of this package.
"""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

import charset_normalizer
from rapidfuzz import process

from agentcore.evaluation.cases import Case, CaseError, Expected, Turn
from agentcore.evaluation.matching import checked_pattern

COLUMNS = ("prompt", "tool", "arguments", "user", "response", "lookups", "topic", "labels", "name")
#: The header must be among this many first rows.
HEADER_ROWS = 30

_CHECKS = COLUMNS[:5]
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")
# An apostrophe in front keeps a spreadsheet from running the cell as a formula.
_FORMULA = re.compile(r"'*[-=+@]")
_CURLY_QUOTES = str.maketrans("“”„", '"""')


def read(content: bytes, file: str) -> list[Case]:
    text = _decoded(content, file)
    delimiter, header_row, header = _find_header(text, file)
    cases: list[Case] = []
    faults: list[str] = []
    for number, cells in islice(_rows(text, delimiter, file), header_row, None):
        if any(cells) and _names(cells)[: len(header)] != header:
            try:
                cases.append(_case(header, cells, delimiter, f"{file}, row {number}"))
            except CaseError as error:
                faults += error.faults
    if faults:
        raise CaseError(*faults)
    return cases


def to_csv(*cases: Case, header: bool = True) -> str:
    """Raises `CaseError` for a case that needs the YAML form."""
    out = io.StringIO()
    writer = csv.writer(out)
    if header:
        writer.writerow(COLUMNS)
    for case in cases:
        if not fits_a_row(case):
            raise CaseError(f"{case.title!r} is more than one prompt and one call. Use YAML.")
        turn = case.turns[0]
        call = turn.calls[0] if turn.calls else None
        cells = vars(case) | vars(turn) | {"lookups": " ".join(turn.lookups)}
        cells["tool"] = call.tool if call else ""
        cells["arguments"] = json.dumps(call.arguments, ensure_ascii=False) if call else ""
        writer.writerow("'" * bool(_FORMULA.match(cells[name])) + cells[name] for name in COLUMNS)
    return out.getvalue()


def fits_a_row(case: Case) -> bool:
    calls = case.turns[0].calls
    is_short = len(case.turns) == 1 and calls is not None and len(calls) <= 1
    return is_short and not case.given and not case.state


def _decoded(content: bytes, file: str) -> str:
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
    if not matches or content.startswith(_WORKBOOKS):
        raise CaseError(f"{file} is not a CSV file that can be read. Save it as CSV UTF-8.")
    # Not the library's best guess, which takes UTF-8 with many symbols for cp1252.
    text = str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text).replace("\xa0", " "))


def _rows(
    text: str, delimiter: str, file: str, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    number = 0
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise CaseError(
            f"{file}, row {number + 1}: A quotation mark is not closed or not doubled ({error}). "
            'In a file, {"q": "mug"} is written "{""q"": ""mug""}".'
        ) from None


def _names(cells: list[str]) -> list[str]:
    return [cell.casefold() for cell in cells]


def _find_header(text: str, file: str) -> tuple[str, int, list[str]]:
    rows = (
        (delimiter, number, _names(cells))
        for delimiter in ",;\t|"
        for number, cells in islice(_rows(text, delimiter, file, strict=False), HEADER_ROWS)
    )
    delimiter, number, header = max(
        rows, key=lambda row: len({*row[2]} & {*COLUMNS}), default=(",", 1, [])
    )
    if not {*header} & {*COLUMNS}:
        raise CaseError(f'{file} has no header row with the columns "prompt" and "tool".')
    while not header[-1]:
        header.pop()
    faults = []
    others = [each for each in header if each not in COLUMNS]
    for name in COLUMNS:
        # Passed over, a misspelt column would let every case pass without its check.
        near = name in _CHECKS and process.extractOne(name, others, score_cutoff=76)
        if header.count(name) > 1:
            faults.append(f'column "{name}": It is there twice. Remove one.')
        elif name not in header and near:
            faults.append(f'column "{near[0]}": Call it "{name}", or something quite different.')
        elif name not in header and name in ("prompt", "tool"):
            faults.append(f'column "{name}": It is missing.')
    if faults:
        raise CaseError(*(f"{file}, row {number}, {fault}" for fault in faults))
    return delimiter, number, header


def _case(header: list[str], cells: list[str], delimiter: str, source: str) -> Case:
    def fault(column: str, message: str) -> CaseError:
        return CaseError(f'{source}, column "{column}": {message}')

    if any(cells[len(header) :]):
        raise fault(header[-1], f'More cells follow it. Quote a cell that holds "{delimiter}".')
    row = dict.fromkeys(COLUMNS, "") | {
        name: cell.removeprefix("'") if _FORMULA.match(cell) else cell
        for name, cell in zip_longest(header, cells, fillvalue="")
    }
    if not row["prompt"]:
        raise fault("prompt", "It is empty.")
    if len(cells) <= header.index("tool"):
        raise fault("tool", f'The row ends before it. If no tool may be called, add "{delimiter}".')
    try:
        arguments = _arguments(row["arguments"])
    except ValueError as error:
        raise fault("arguments", f"{error}.") from None
    if arguments and not row["tool"]:
        raise fault("tool", "It is empty, which allows no call, but the row has arguments.")
    calls = (Expected(tool=row["tool"], arguments=arguments),) if row["tool"] else ()
    lookups = tuple(re.findall(r"[^\s,;]+", row["lookups"]))
    turn = Turn(prompt=row["prompt"], calls=calls, lookups=lookups, response=row["response"])
    about = {name: row[name] for name in ("name", "topic", "user", "labels")}
    return Case.model_validate({**about, "turns": [turn], "source": source, "is_row": True})


def _arguments(cell: str) -> dict[str, Any]:
    # A spreadsheet curls quotation marks as they are typed.
    text = (cell if '"' in cell else cell.translate(_CURLY_QUOTES)) or "{}"
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f'It is not JSON ({error}). Write it as {{"q": "mug"}}') from None
    if not isinstance(arguments, dict):
        raise ValueError('It must be a JSON object, such as {"q": "mug"}')
    checked_pattern(arguments)
    return arguments
