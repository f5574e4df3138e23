"""What is too large is refused before it is held in memory."""

import tracemalloc

import pytest

from shop.sales.importing import BadFile, check
from shop.sales.models import Product


@pytest.mark.parametrize(
    ("start", "piece", "expected"),
    [
        ("name,price\nMug,5", ",", "Row 2: It has over 4000000 characters"),
        ("name,price\nMug,5\n", "é", "Row 3: It has over 4000000 characters"),
        ("name,price", ",", "Row 1: It has over 4000000 characters"),
        ("", "x", "Row 1: It has over 4000000 characters"),
        ("name,price\nMug,5", ',"' + "x" * 99 + '\n"', "Row 2: It has over 4000000 characters"),
        ("name,price\nMug,5", "," * 20_000 + "\n", "Row 2: It has over 2000 columns"),
    ],
    ids=["commas", "letters", "header", "no header", "many lines", "many rows"],
)
def test_a_huge_row_is_refused_in_little_memory(db, tmp_path, start, piece, expected):
    path = tmp_path / "huge.csv"
    path.write_text(start + piece * (40_000_000 // len(piece)), encoding="utf-8")
    tracemalloc.start()
    try:
        with pytest.raises(BadFile, match=expected), check(path):
            pass
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        path.unlink()
    assert peak < 30_000_000


def test_rows_at_a_spreadsheets_full_width_are_read(load):
    load("".join(row.ljust(16_000, ",") + "\n" for row in ["name,price", "Mug,5", ""]))
    assert Product.objects.get().name == "Mug"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_file_keeps_its_encoding_wherever_the_sample_ends(load, encoding, shift):
    text = "x" * shift + "茶🫖" * 100_000
    load(f"name,price,description\nTea,5,{text}\n".encode(encoding))
    assert Product.objects.get().description == text


@pytest.mark.parametrize(
    "header", ["name,price,description", "Name,Regular price,Short description"]
)
def test_a_deeply_nested_description_is_a_fault(refuse, header):
    message = refuse(f"{header}\nMug,5,{'<div>' * 190_000}")
    assert message.startswith("Row 2, column") and "nested too deeply" in message
