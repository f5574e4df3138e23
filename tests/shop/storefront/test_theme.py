import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from shop.core import theme


def test_contrast_is_as_wcag_defines_it():
    assert theme.contrast(theme.WHITE, theme.BLACK) == pytest.approx(21)
    assert theme.contrast((0x76, 0x76, 0x76), theme.WHITE) == pytest.approx(4.54, abs=0.01)


@given(st.binary(min_size=3, max_size=3))
@example(b"\xff\xff\x00")
@example(b"\xff\xff\xff")
def test_text_is_readable_in_and_on_any_colour(colour):
    found = re.findall(r"--([a-z-]+):#(\w{6})", theme.stylesheet(colour.hex()))
    colours = {name: tuple(bytes.fromhex(digits)) for name, digits in found}
    assert colours["accent"] == tuple(colour)
    assert theme.contrast(colours["on-accent"], colours["accent"]) >= 4.5
    assert theme.contrast(colours["accent-ink"], theme.TINT) >= 4.5
