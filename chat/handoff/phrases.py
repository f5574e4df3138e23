"""How people ask for staff."""

from importlib.resources import files

_TEXT = files("chat.handoff").joinpath("examples.txt").read_text(encoding="utf-8")
EXAMPLES = [line for line in _TEXT.splitlines() if line]
BARE = _TEXT.partition("\n\n")[0].splitlines()
"""The first paragraph, whose words ask for a person and do not say what about."""
