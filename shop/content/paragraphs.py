"""Adding a question and its answer to a policy."""

import re

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from shop.content.models import Policy
from shop.core.errors import ShopError

QUESTIONS = "questions"


def questions_page(*, may_add: bool) -> Policy:
    """Where an answer goes that fits no other policy."""
    if may_add:
        Policy.objects.get_or_create(slug=QUESTIONS, defaults={"title": _("Questions and answers")})
    if page := Policy.objects.filter(slug=QUESTIONS, is_published=True).first():
        return page
    raise ShopError("no_page", _("That page is not published. Choose another."))


@transaction.atomic
def add(policy: Policy, heading: str, text: str) -> None:
    """`text` is Markdown. The heading may be a visitor's, so it can make no link."""
    policy = Policy.objects.select_for_update().get(pk=policy.pk)
    plain = re.sub(r"[\\`*_\[\]<>]", r"\\\g<0>", " ".join(heading.split()))
    policy.body = f"{policy.body.rstrip()}\n\n## {plain}\n\n{text.strip()}\n".lstrip("\n")
    try:
        policy.clean_fields()
    except ValidationError:
        raise ShopError("too_long", _("That page is full. Choose another.")) from None
    policy.save(update_fields=["body"])
