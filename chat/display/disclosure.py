"""What a person is told before their first message: who answers, and who receives the chat."""

import ipaddress
from urllib.parse import urlsplit

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agentcore import Model, ModelError
from chat.conf import config
from chat.core import runtime


def mode() -> str:
    try:
        runtime.model()
    except ModelError as error:
        # A model that is set up wrongly is not "no model": the first message names the fault.
        return "guided" if error.fault == "unconfigured" else "model"
    return "model"


def text() -> str:
    if mode() == "guided":
        who = _(
            "This is guided mode: no AI model is answering. "
            "Type what you are looking for, or use the buttons."
        )
    else:
        who = _(
            "You are chatting with an AI, which can make mistakes. "
            "What you write, and what it looks up for you, is sent to %s."
        ) % (config().provider or _providers())
    days = config().limits.keep_days
    kept = ngettext(
        "Our staff can read the chat, which is deleted %d day after its last use.",
        "Our staff can read the chat, which is deleted %d days after its last use.",
        days,
    )
    return f"{who} {kept % days}"


def _providers() -> str:
    try:
        model: Model | None = runtime.model()
    except ModelError:
        return _("this site's AI provider")
    names = []
    while model:
        names.append(_name(urlsplit(model.base_url).hostname or ""))
        model = model.fallback
    return str(get_text_list(list(dict.fromkeys(names)), _("or")))


def _name(host: str) -> str:
    """An address inside the site's network is not a visitor's to know."""
    try:
        inside = not ipaddress.ip_address(host).is_global
    except ValueError:
        inside = "." not in host or host.endswith((".internal", ".local", ".localhost", ".lan"))
    return _("this site's model server") if inside else _("our AI provider, %s") % host
