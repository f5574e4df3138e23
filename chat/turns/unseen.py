"""The answer to a photo when there is no model to look at it."""

from django.utils.translation import gettext as _

from chat.core import runtime
from chat.display import cards
from chat.turns.turn import Turn


async def answer(turn: Turn, *, with_words: bool) -> None:
    """Say so. Unless there are words to go on, offer the tools that pass photos on."""
    if with_words:
        message = _("Thanks for the photo. I can’t look at it myself, so I’ll go by your words.")
        await turn.note(message, code="photo")
        return
    message = _("Thanks for the photo. I can’t look at it myself, so tell me what you need.")
    await turn.note(message, code="photo")
    if offers := [(tool, dict[str, object]()) for tool in turn.tools if tool.hints.get("photos")]:
        html = await runtime.records.run(cards.suggestions, offers)
        await turn.show({"type": "suggestions", "html": html})
