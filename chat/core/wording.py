"""The API's own words, which are written for a model, in the language of the person."""

import dataclasses

from django.conf import settings
from django.utils import translation

from agentcore import Tool

CONTEXT = "API"


def worded(text: str) -> str:
    """From the site's catalogue: under the context `API`, or else as a serializer marked it."""
    if not text:
        return text
    own = translation.pgettext(CONTEXT, text)
    return translation.gettext(text) if own == text else own


def in_site_language(tool: Tool) -> Tool:
    """The tool with its title and its approval button translated. A model reads neither."""
    with translation.override(settings.LANGUAGE_CODE):
        title = worded(tool.title)
        approve = {"approve": worded(tool.hints["approve"])} if "approve" in tool.hints else {}
    # Selection reads the title, and is asked in both languages: `find_tools` searches in English.
    examples = tool.examples if title == tool.title else (*tool.examples, tool.title)
    hints = {**tool.hints, **approve}
    return dataclasses.replace(tool, title=title, hints=hints, examples=examples)
