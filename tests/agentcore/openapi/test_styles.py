"""Generated arguments through each parameter style, read back from a real server."""

import json
import string
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.agentcore.recording_api import RecordingApi, parameter

TEXTS = {"type": "array", "items": {"type": "string"}}
OBJECT = {"type": "object"}


@pytest.fixture(scope="module")
def one_api():
    with RecordingApi() as api:
        yield api


def read_back(text, place, style, explode, kind):
    """What a server that follows the specification's table of styles makes of `text`."""
    decode = str if place == "header" else unquote
    if style in ("form", "matrix", "deepObject", "spaceDelimited", "pipeDelimited"):
        separator = {"query": "&", "cookie": "; ", "path": ";"}[place]
        pairs = [pair.partition("=")[::2] for pair in text.removeprefix(";").split(separator)]
        if style == "deepObject":
            return {unquote(name)[2:-1]: unquote(value) for name, value in pairs}
        if explode and kind is dict:
            return {unquote(name): unquote(value) for name, value in pairs}
        assert {name for name, _ in pairs} == {"p"}
        if explode and kind is list:
            return [unquote(value) for _, value in pairs]
        ((_, text),) = pairs
    if style == "label":
        assert text[0] == "."
        text = text[1:]
    if kind is str:
        return decode(text)
    delimiters = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "label": "." if explode else ","}
    items = text.split(delimiters.get(style, ","))
    if kind is dict and explode:
        items = [side for item in items for side in item.split("=")]
    items = [decode(item) for item in items]
    return items if kind is list else dict(zip(items[::2], items[1::2], strict=True))


STYLES = [
    *(
        (place, style, explode, kind)
        for place, style in [
            *(("path", style) for style in ("simple", "label", "matrix")),
            ("query", "form"),
            ("cookie", "form"),
            ("header", "simple"),
        ]
        for explode in (False, True)
        for kind in (str, list, dict)
    ),
    *(
        ("query", style, False, kind)
        for style in ("spaceDelimited", "pipeDelimited")
        for kind in (list, dict)
    ),
    ("query", "deepObject", True, dict),
]


@pytest.mark.parametrize(("place", "style", "explode", "kind"), STYLES)
@settings(max_examples=20)
@given(data=st.data())
async def test_every_style_carries_generated_values_intact(
    one_api, place, style, explode, kind, data
):
    # A style cannot carry its own delimiter, and a path refuses dots as a step.
    unfit = {"spaceDelimited": " ", "pipeDelimited": "|"}.get(style, "." if place == "path" else "")
    letters = st.characters(codec="utf-8", exclude_characters=unfit + "/") | st.sampled_from(
        "&=,;?#%+[]" + "/" * (style != "label")
    )
    if place == "header":
        letters = st.sampled_from(sorted(set(string.printable[:94]) - set(",=")))
    text = st.text(letters, min_size=1, max_size=6)
    shapes = {
        str: text,
        list: st.lists(text, min_size=1, max_size=3),
        dict: st.dictionaries(text, text, min_size=1, max_size=3),
    }
    value = data.draw(shapes[kind])
    schema = {str: None, list: TEXTS, dict: OBJECT}[kind]
    route = "GET /t/x{p}" if place == "path" else "GET /t"
    tool = one_api.tool(
        route, parameters=[parameter("p", place, schema, style=style, explode=explode)]
    )
    await tool.call({"p": value})

    received = one_api.last
    sent = {
        "path": received.target.removeprefix("/t/x"),
        "query": received.target.removeprefix("/t?"),
        "header": received.headers["p"],
        "cookie": received.headers["Cookie"],
    }
    assert read_back(sent[place], place, style, explode, kind) == value


@given(value=st.dictionaries(st.text(max_size=5), st.integers() | st.text(max_size=5), max_size=3))
async def test_a_parameter_with_json_content_carries_generated_values_intact(one_api, value):
    declared = {"name": "p", "in": "query", "content": {"application/json": {"schema": OBJECT}}}
    await one_api.tool(parameters=[declared]).call({"p": value})
    assert json.loads(dict(parse_qsl(one_api.last.target.partition("?")[2]))["p"]) == value
