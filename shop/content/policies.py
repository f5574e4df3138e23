"""Policies, and the passages of them and of the owner's pages that answer a question."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from shop.content import pages
from shop.content.models import Policy
from shop.core.errors import NotFound
from shop.core.models import Shop
from shop.sales.models import Synonyms
from shop.sales.search import passages, words

#: Of pages' passages, for one question. Each is embedded, which takes milliseconds.
MOST_WEIGHED = 300

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@dataclass(frozen=True)
class Passage:
    policy: str
    heading: str
    text: str
    #: Empty for the terms that come from the shop's settings.
    url: str


def published() -> QuerySet[Policy]:
    return Policy.objects.filter(is_published=True)


def find(slug: str) -> Policy:
    if policy := slug.isprintable() and published().filter(slug=slug).first():
        return policy
    raise NotFound(_("There is no such policy. Search the policies for what you want to know."))


@dataclass(frozen=True)
class Text:
    """A policy or a page, as the clerk reads it."""

    slug: str
    title: str
    url: str
    body: str = ""


def texts() -> list[Text]:
    """With no bodies."""
    return [
        *(Text(x.slug, x.title, x.get_absolute_url()) for x in published().defer("body")),
        *(Text(x.handle, x.title, x.get_absolute_url()) for x in pages.published().defer("body")),
    ]


def text(slug: str) -> Text:
    """The policy of that name, or else the page."""
    try:
        policy = find(slug)
    except NotFound as no_policy:
        try:
            page = pages.find(slug)
        except NotFound:
            raise no_policy from None
        return Text(slug, page.title, page.get_absolute_url(), pages.plain(page.body))
    return Text(slug, policy.title, policy.get_absolute_url(), policy.body)


def html(policy: Policy) -> SafeString:
    """The body, for its page. Any HTML in it stays text."""
    return SafeString(_markdown.render(policy.body))


def search(question: str, limit: int = 4) -> list[Passage]:
    """The passages that bear on a question, best first. None do if the shop has said nothing."""
    every = [*(each for policy in published() for each in _passages(policy)), *_terms()]
    every += _of_pages(question)
    texts = {each: [(each.heading, 3), (each.policy, 2), (each.text, 1)] for each in every}
    return passages.rank(question, texts, Synonyms.groups())[:limit]


def _passages(policy: Policy) -> Iterator[Passage]:
    """A paragraph each. A list or a table stays with the paragraph that leads into it."""
    lines = policy.body.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    heading = ""
    blocks: list[tuple[str, str]] = []
    for node in SyntaxTreeNode(_markdown.parse(policy.body)).children:
        if node.type == "heading":
            heading = node.children[0].content
        elif node.map and node.type != "hr":
            text = "\n".join(lines[slice(*node.map)]).strip()
            if node.type != "paragraph" and blocks and blocks[-1][0] == heading:
                text = f"{blocks.pop()[1]}\n{text}"
            blocks.append((heading, text))
    for heading, text in blocks:
        yield Passage(policy.title, heading, text, policy.get_absolute_url())


def _of_pages(question: str) -> list[Passage]:
    """If they are many, those that have the most of the question's words."""
    every = [
        Passage(page.title, heading, text, page.get_absolute_url())
        for page in pages.published()
        for heading, text in pages.passages(page.body)
    ]
    if len(every) > MOST_WEIGHED:
        asked = set(words.terms(words.fold(question), pairs=False))

        def shared(each: Passage) -> int:
            said = words.fold(f"{each.policy} {each.heading} {each.text}")
            return len(asked.intersection(words.terms(said, pairs=False)))

        every.sort(key=shared, reverse=True)
    return every[:MOST_WEIGHED]


def _terms() -> Iterator[Passage]:
    """The periods that the shop enforces, whether or not a page states them."""
    shop, title = Shop.current(), _("Terms of trade")
    if shop.return_days:
        text = _("Items can be returned for a refund, or exchanged, within %s days of delivery.")
        yield Passage(title, _("Return period"), text % shop.return_days, "")
    if shop.withdrawal_days:
        text = _("You can withdraw from a whole order within %s days of its last delivery.")
        yield Passage(title, _("Withdrawal period"), text % shop.withdrawal_days, "")
